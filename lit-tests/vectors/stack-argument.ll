; A float that becomes a vector is not read as one from its unaligned place among the arguments.
; RUN: icefold -O2 --verify-each -filetype=exe %s -o %t && exits 42 %t

@cell = global <4 x float> zeroinitializer

define void @clobber() noinline {
  store volatile <4 x float> zeroinitializer, ptr @cell
  ret void
}

define float @spread(i32 %unused, float %x) noinline {
  call void @clobber()
  %one = insertelement <4 x float> poison, float %x, i32 0
  %all = shufflevector <4 x float> %one, <4 x float> poison, <4 x i32> zeroinitializer
  store volatile <4 x float> %all, ptr @cell
  call void @clobber()
  ret float %x
}

define i32 @main() {
  %x = call float @spread(i32 0, float 42.0)
  %status = fptosi float %x to i32
  ret i32 %status
}
