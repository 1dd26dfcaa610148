# Prints a `main` that holds this many loops, one inside the other, each of which runs once.
depth=$1
echo '@three = global i32 3'
echo 'define i32 @main() {'
echo 'body0: %sum0 = add i32 0, 0'
for ((level = 1; level <= depth; level++)); do
    outer=$((level - 1))
    echo "  %step$level = load volatile i32, ptr @three"
    echo "  br label %head$level"
    echo "head$level:"
    echo "  %first$level = phi i1 [ true, %body$outer ], [ false, %latch$level ]"
    echo "  %sum$level = phi i32 [ %sum$outer, %body$outer ], [ %next$level, %latch$level ]"
    echo "  br i1 %first$level, label %body$level, label %latch$outer"
    echo "body$level:"
done
echo "  br label %latch$depth"
for ((level = depth; level >= 1; level--)); do
    echo "latch$level: %next$level = add i32 %sum$((level < depth ? level + 1 : level)), %step$level"
    echo "  br label %head$level"
done
echo 'latch0: ret i32 %sum1'
echo '}'
