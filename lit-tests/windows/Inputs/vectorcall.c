// With -DCALLEE or -DCALLER it is one side of these calls, and otherwise both.
int printf(const char *, ...); void exit(int);
typedef float Vector __attribute__((vector_size(16)));
typedef struct { double x, y; } Pair;
typedef struct { float x, y, z, w; } Four;
typedef struct { Vector a, b; } Two;
double __vectorcall mixed(int a, Pair p, float b, int c, Vector v, long long d, double e, int f);
Four __vectorcall many(float a, float b, float c, float d, float e, float f, float g, Pair late);
Two __vectorcall swapped(char tag, Two t, Vector v);
#ifndef CALLER
double __vectorcall mixed(int a, Pair p, float b, int c, Vector v, long long d, double e, int f) {
  printf("%d %g %g %g %d %g %d %g %d\n", a, p.x, p.y, b, c, v[3], (int)(d >> 32), e, f);
  return p.y + e;
}
Four __vectorcall many(float a, float b, float c, float d, float e, float f, float g, Pair late) { return (Four){a + b, c * d, e - f, g + late.y}; }
Two __vectorcall swapped(char tag, Two t, Vector v) { return (Two){t.b + v, t.a * (float)tag}; }
#endif
#ifndef CALLEE
void start(void) {
  Vector v = {1, 2, 3, 4};
  printf("%g\n", mixed(1, (Pair){2, 3}, 4, 5, v, 6LL << 32, 7, 8));
  Four four = many(1, 2, 3, 4, 5, 6, 7, (Pair){8, 9});
  Two two = swapped(3, (Two){v, v * v}, -v);
  printf("%g %g %g %g %g %g\n", four.x, four.y, four.z, four.w, two.a[2], two.b[3]);
  exit(0);
}
#endif
