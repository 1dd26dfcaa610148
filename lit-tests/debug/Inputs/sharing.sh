# sharing.sh N RECORD OPERAND: N variables share one value or slot, and N steps each move the value and store to the slot.
echo 'define void @f(ptr %value) !dbg !3 {'
echo '  %slot = alloca ptr'
for i in $(seq "$1"); do echo "  #dbg_$2(ptr %$3, !$((i + 9)), !DIExpression(), !4)"; done
for i in $(seq "$1"); do
  echo '  store ptr %value, ptr %slot, !dbg !4'
  echo '  store volatile i8 0, ptr %value, !dbg !4'
  echo '  call void asm sideeffect "", "~{eax},~{ebx},~{ecx},~{edx},~{esi},~{edi},~{ebp}"(), !dbg !4'
done
cat <<'END'
  ret void, !dbg !4
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "sharing.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 2, scope: !3)
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
END
for i in $(seq "$1"); do echo "!$((i + 9)) = !DILocalVariable(name: \"v$i\", scope: !3, type: !5)"; done
