"""Prints functions with inline probes, in a table that a null pointer ends."""

from itertools import product

FRAMES = [0, 2000, 2100, 4000, 4100, 6100, 8100, 40000]
ARGUMENTS = [4, 2030, 2100, 4090, 4100, 9000]
ATTRIBUTES = ["", "alignstack(256)"]
ALIGNMENTS = [4, 8192]

names = []
for frame, argument, attributes, align in product(FRAMES, ARGUMENTS, ATTRIBUTES, ALIGNMENTS):
    names.append(f"ptr @f{len(names)}")
    print(f"""define void @f{len(names) - 1}() "probe-stack"="inline-asm" {attributes} {{
  %frame = alloca [{frame} x i8]
  call void @take(ptr byval([{argument} x i8]) align {align} @source)
  store volatile ptr %frame, ptr @source
  ret void
}}""")
print("declare void @take()")
print("@source = global [9000 x i8] zeroinitializer, align 8192")
print(f"@functions = constant [{len(names) + 1} x ptr] [{', '.join(names)}, ptr null]")
