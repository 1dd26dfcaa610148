; The syntax of LLVM 14: typed pointers, types that point to themselves, and constants that take code.
; RUN: icefold -O0 --verify-each -filetype=exe %s -o %t && exits 42 %t
; RUN: icefold -O2 --verify-each -filetype=exe %s -o %t && exits 42 %t

%node = type { %node*, i32 (%list, ...)*, i32 }
%list = type { %node, [2 x %list]* }

@last = global %node { %node* null, i32 (%list, ...)* null, i32 40 }
@first = global %node { %node* @last, i32 (%list, ...)* bitcast (i32 ()* @main to i32 (%list, ...)*), i32 0 }

declare void @llvm.dbg.value(metadata, metadata, metadata)

define i32 @main() {
  %1 = load %node*, %node** getelementptr inbounds (%node, %node* @first, i32 0, inrange i32 0)
  call void @llvm.dbg.value(metadata %node* %1, metadata !{}, metadata !DIExpression(DW_OP_deref))
  %2 = bitcast %node* %1 to i32*
  %3 = getelementptr i32, i32* %2, i32 2
  %4 = load i32, i32* %3
  br label %5
5:
  %6 = phi i32 [ zext (i1 icmp ne (%node* @first, %node* @last) to i32), %0 ]
  %7 = add i32 %6, select (i1 icmp eq (i32 and (i32 ptrtoint (%node* @last to i32), i32 3), i32 0), i32 1, i32 9)
  %8 = add i32 %4, %7
  ret i32 %8
}
