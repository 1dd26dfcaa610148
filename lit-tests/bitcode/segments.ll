; Bitcode does not repeat the type of an address, so its segment has to be followed through every instruction.
;
; REQUIRES: llvm-as-22
; RUN: llvm-as-22 %s -o - | icefold -O0 -o - | FileCheck %s

@percpu = external addrspace(257) global i32
declare ptr addrspace(256) @find()

; CHECK-LABEL: follow:
; CHECK:     movl $1, %gs:
; CHECK:     movl $2, %fs:percpu
; CHECK:     movl $3, %gs:
; CHECK:     movl $4, %fs:
; CHECK:     movl $5, %gs:
; CHECK:     movl $6, %fs:
; CHECK:     movl $7, {{[0-9]*}}(
; CHECK:     movl $8, %gs:20
; CHECK:     lock{{.*}}%gs:
; CHECK:     movl $9, %fs:
define void @follow(ptr %plain, ptr addrspace(256) %given, i1 %which) {
entry:
  %field = getelementptr i32, ptr addrspace(256) %given, i32 1
  store i32 1, ptr addrspace(256) %field
  store i32 2, ptr addrspace(257) @percpu
  %found = call ptr addrspace(256) @find()
  %chosen = select i1 %which, ptr addrspace(256) %found, ptr addrspace(256) %given
  store i32 3, ptr addrspace(256) %chosen
  %pair = load { ptr addrspace(256), ptr addrspace(257) }, ptr %plain
  %second = extractvalue { ptr addrspace(256), ptr addrspace(257) } %pair, 1
  store i32 4, ptr addrspace(257) %second
  %cast = addrspacecast ptr %plain to ptr addrspace(256)
  store i32 5, ptr addrspace(256) %cast
  %lanes = load <2 x ptr addrspace(257)>, ptr %plain
  %lane = extractelement <2 x ptr addrspace(257)> %lanes, i32 1
  store i32 6, ptr addrspace(257) %lane
  %loaded = load ptr, ptr addrspace(256) %given
  store i32 7, ptr %loaded
  store i32 8, ptr addrspace(256) inttoptr (i32 20 to ptr addrspace(256))
  %both = cmpxchg ptr addrspace(256) %given, ptr addrspace(257) null, ptr addrspace(257) %lane seq_cst seq_cst
  %old = extractvalue { ptr addrspace(257), i1 } %both, 0
  br label %next
next:
  %merged = phi ptr addrspace(257) [ %old, %entry ]
  store i32 9, ptr addrspace(257) %merged
  ret void
}
