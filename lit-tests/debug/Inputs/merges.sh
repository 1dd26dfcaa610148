# merges.sh N: one block assigns N variables, and leads to N blocks that the entry also leads to.
cases() { for i in $(seq "$1"); do echo "    i32 $i, label %b$i"; done; }

echo 'define i32 @main(i32 %n) !dbg !3 {'
echo "  switch i32 %n, label %assign [ $(cases "$1") ], !dbg !4"
echo 'assign:'
for i in $(seq "$1"); do echo "  #dbg_value(i32 $i, !$((i + 9)), !DIExpression(), !4)"; done
echo '  %m = sub i32 0, %n, !dbg !4'
echo "  switch i32 %m, label %b1 [ $(cases "$1") ], !dbg !4"
for i in $(seq "$1"); do echo "b$i: ret i32 $((i + 41)), !dbg !4"; done
cat <<'END'
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "merges.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "main", file: !1, line: 1, type: !6, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 2, scope: !3)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DISubroutineType(types: !{!5})
END
for i in $(seq "$1"); do echo "!$((i + 9)) = !DILocalVariable(name: \"v$i\", scope: !3, type: !5)"; done
