# Prints a `main` with this many variables and as many nested loops, the innermost of which writes them all.
# Each variable then needs a phi in each loop. It returns 42.
count=$1
echo '@again = global i1 false'
echo 'define i32 @main() {'
for ((at = 0; at < count; at++)); do
    echo "  %variable$at = alloca i32"
    echo "  store i32 0, ptr %variable$at"
done
for ((at = 0; at < count; at++)); do
    echo "  br label %head$at"
    echo "head$at:"
done
for ((at = 0; at < count; at++)); do
    echo "  %old$at = load i32, ptr %variable$at"
    echo "  %new$at = add i32 %old$at, 42"
    echo "  store i32 %new$at, ptr %variable$at"
done
for ((at = count - 1; at >= 0; at--)); do
    echo "  %again$at = load volatile i1, ptr @again"
    echo "  br i1 %again$at, label %head$at, label %after$at"
    echo "after$at:"
done
echo '  %result = load i32, ptr %variable0'
echo '  ret i32 %result'
echo '}'
