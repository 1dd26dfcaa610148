"""Prints a chain of N indirect branches, each with targets of its own. Every third takes the long way."""

import sys

count = int(sys.argv[1])
print("@next = global ptr null\ndefine i32 @main() {\n  br label %h0\nh0:\n  %s0 = add i32 0, 0")
for i in range(1, count + 1):
    print(f"""  store volatile ptr blockaddress(@main, %{"h" if i % 3 else "m"}{i}), ptr @next
  %a{i} = load volatile ptr, ptr @next
  indirectbr ptr %a{i}, [label %h{i}, label %m{i}]
m{i}:
  %t{i} = add i32 %s{i - 1}, 1
  br label %h{i}
h{i}:
  %s{i} = phi i32 [ %s{i - 1}, %h{i - 1} ], [ %t{i}, %m{i} ]""")
print(f"  %wrong = icmp ne i32 %s{count}, {count // 3}\n  %status = zext i1 %wrong to i32\n  ret i32 %status\n}}")
