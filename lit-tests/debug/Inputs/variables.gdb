break variables.c:44
run
backtrace
info locals
print shape
print squares
print total
print per_thread
print names[1]
whatis area
watch total
continue
delete
finish
watch origin.y
continue
