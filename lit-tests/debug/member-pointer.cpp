// A constant pointer to a member is not cut down to the size of that member.
// REQUIRES: clang-22, llvm-dwarfdump-22
// RUN: icefold-cxx -g -c %s -o %t.o && llvm-dwarfdump-22 %t.o | FileCheck %s
// CHECK: DW_TAG_template_value_parameter
// CHECK: DW_AT_const_value (300)

struct Record {
    char padding[300];
    char last;
};

template <char Record::*Member> struct Field {};

Field<&Record::last> field;
