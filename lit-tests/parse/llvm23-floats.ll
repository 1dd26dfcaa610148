; Every spelling of a float. The bytes are those that llc 23 gives.
; REQUIRES: objcopy
; RUN: icefold -filetype=obj %s -o %t.o && objcopy -O binary -j .data %t.o %t.data
; RUN: od -An -v -tx4 -w16 %t.data | FileCheck %s
; RUN: for wrong in 'float 1.0e+99' 'float f0x1' 'half 1.0e+9' 'float inf' 'double +nan(0x' 'fp128 0x1.p'; do \
; RUN:   echo "@g = global $wrong" | exits 1 icefold 2> /dev/null; done

; CHECK:      4048f5c3 7fc00012 7f800012 ffc00000
@singles = global [4 x float] [float 3.140000e+00, float +nan(0x12), float +snan(0x12), float -qnan]
; CHECK-NEXT: c0400000 3f800000 00000007 80000000
@more = global [4 x float] [float -0x1.8p1, float 0x3FF0000000000000, float 1.0e-44, float -0.0]
; CHECK-NEXT: 55555555 3fd55555 00000000 7ff00000
@doubles = global [2 x double] [double f0x3FD5555555555555, double +inf]
; CHECK-NEXT: aaaaaaab aaaaaaaa 00003ffd 00000000
@third = global x86_fp80 f0x3FFDAAAAAAAAAAAAAAAB, align 16
; CHECK-NEXT: fe558c61 d1ba8323 000073e6 00000000
@huge = global x86_fp80 1.000000e+4000, align 16
; CHECK-NEXT: 00000012 80000000 00007fff 00000000
@signalling = global x86_fp80 +snan(0x12), align 16
; CHECK-NEXT: 00000000 c0000000 0000ffff 00000000
@quiet = global x86_fp80 -qnan, align 16
; CHECK-NEXT: 51eb851f eb851eb8 851eb851 400091eb
@quad = global fp128 3.140000e+00
; CHECK-NEXT: 55555555 55555555 55555555 3ffd5555
@bits = global fp128 f0x3FFD5555555555555555555555555555
; CHECK-NEXT: 40494248
@short = global { half, bfloat } { half 3.140630e+00, bfloat 3.140630e+00 }
