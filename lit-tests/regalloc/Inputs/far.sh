# Prints a `main` with this many tests in a row. Each defines a value that only a block at the far end uses.
# It leaves at the last test, and returns 42.
count=$1
echo '@key = global i32 0'
echo 'define i32 @main() {'
echo "  store volatile i32 $((count - 1)), ptr @key"
echo '  %key = load volatile i32, ptr @key'
echo '  br label %test0'
for ((at = 0; at < count; at++)); do
    echo "test$at: %value$at = xor i32 %key, $at"
    echo "  %differs$at = icmp ne i32 %value$at, 0"
    echo "  br i1 %differs$at, label %test$((at + 1)), label %leave$at"
done
echo "test$count: ret i32 1"
for ((at = 0; at < count; at++)); do
    echo "leave$at: %result$at = add i32 %value$at, $((at == count - 1 ? 42 : 2))"
    echo "  ret i32 %result$at"
done
echo '}'
