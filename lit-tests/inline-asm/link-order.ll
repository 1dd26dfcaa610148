; A section that assembly ties to a symbol stays or goes with that symbol's section.
; REQUIRES: libc
; RUN: icefold -filetype=obj -function-sections -relocation-model=pic %s -o tied.o
; RUN: %cc tied.o -Wl,--gc-sections -o program
; RUN: grep -a -o '[a-z]*-by-[a-z]*' program | sort | xargs | grep -x 'kept-by-label kept-by-name kept-by-section'

module asm ".pushsection .text.own,\22ax\22; own: ret; .popsection"
module asm ".pushsection .text.idle,\22ax\22; idle: ret; .popsection"
module asm ".pushsection records,\22ao\22,@progbits,own; .asciz \22kept-by-section\22; .popsection"
module asm ".pushsection records,\22ao\22,@progbits,idle; .asciz \22lost-by-section\22; .popsection"
module asm ".pushsection records,\22ao\22,@progbits,main; .asciz \22kept-by-name\22; .popsection"
module asm ".pushsection records,\22ao\22,@progbits,dead; .asciz \22lost-by-name\22; .popsection"

define i32 @main() {
  call void asm sideeffect ".La: call own; .pushsection records,\22ao\22,@progbits,.La; .asciz \22kept-by-label\22; .popsection", ""()
  ret i32 0
}

define void @dead() {
  call void asm sideeffect ".Lb: nop; .pushsection records,\22ao\22,@progbits,.Lb; .asciz \22lost-by-label\22; .popsection", ""()
  ret void
}
