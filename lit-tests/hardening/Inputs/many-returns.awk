BEGIN {
  count = 30000
  print "define i32 @f(ptr %p, ptr %q) \"zero-call-used-regs\"=\"used-gpr\" {\n  br label %b0"
  for (i = 0; i < count; i++) {
    print "b" i ":\n  %v" i " = load volatile i32, ptr %p\n  store i32 %v" i ", ptr %q"
    print "  %c" i " = icmp eq i32 %v" i ", 0\n  br i1 %c" i ", label %r" i ", label %b" (i + 1)
    print "r" i ":\n  ret i32 " i
  }
  print "b" count ":\n  ret i32 -1\n}"
}
