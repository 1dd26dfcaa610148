; A vector that changes form on its way to a landing pad must do so before the call.
; RUN: icefold -O0 --verify-each -filetype=null %s
; RUN: icefold -O2 --verify-each -filetype=null %s

declare i32 @personality(...)
declare <12 x i16> @may_throw()

define <12 x i16> @f(<12 x i16> %a, i16 %b) personality ptr @personality {
entry:
  %sum = add <12 x i16> %a, %a
  %scalar = insertelement <12 x i16> zeroinitializer, i16 %b, i32 9
  %result = invoke <12 x i16> @may_throw() to label %normal unwind label %pad
normal:
  ret <12 x i16> %result
pad:
  %first = phi <12 x i16> [ %sum, %entry ]
  %second = phi <12 x i16> [ %scalar, %entry ]
  %caught = landingpad { ptr, i32 } catch ptr null
  %both = xor <12 x i16> %first, %second
  ret <12 x i16> %both
}
