# Prints a function with a cleanup, and with $1 calls nested in each other's arguments.
cat <<END
target triple = "i686-pc-windows-msvc"
declare i32 @__CxxFrameHandler3(...)
declare void @may_throw()
declare void @take(ptr inalloca(i32))
define void @f() personality ptr @__CxxFrameHandler3 {
  invoke void @may_throw() to label %open0 unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
END
for ((i = 0; i < $1; i++)); do
  echo "open$i: %area$i = alloca inalloca i32"
  echo "  br label %open$((i + 1))"
done
echo "open$1: br label %close$1"
for ((i = $1; i > 0; i--)); do
  echo "close$i: call void @take(ptr inalloca(i32) %area$((i - 1)))"
  echo "  br label %close$((i - 1))"
done
echo "close0: ret void"
echo "}"
