// Calls what `classes.rs` builds, as the runtime and the C++ users of its language would.
#include <cstdio>
#include <thread>
#include <vector>

struct Shape { virtual double area() const = 0; virtual int corners() const = 0; };
struct Rectangle { const void *table; double width, height; };
struct Span { int low, high; char tag; };
typedef float Floats __attribute__((vector_size(16)));

extern "C" {
extern const void *rectangle_table[];
extern int started;
extern long long total;
int cleanups, limit = 10;
void check(int n) { if (n > limit) throw n; if (n < 0) throw "negative"; }
int guarded(int), work(int), has_plugin(), high_bits(long long, long long), squares(int);
signed char widen(signed char);
double sum(int, ...);
Span mirrored(Span);
float dot(Floats, Floats);
long long triangle(int);
}

int main() {
  Rectangle rectangle{rectangle_table, 2.5, 4};
  const Shape *volatile shape = reinterpret_cast<Shape *>(&rectangle);
  printf("area %g, corners %d\n", shape->area(), shape->corners());

  printf("guarded %d %d", guarded(3), guarded(42));
  try { guarded(-1); } catch (const char *why) { printf(" %s, cleanups %d\n", why, cleanups); }

  std::vector<std::thread> threads;
  int own[4];
  for (int i = 0; i < 4; i++) threads.emplace_back([&own, i] { own[i] = work(10000 * (i + 1)); });
  for (auto &thread : threads) thread.join();
  printf("own %d %d, total %lld\n", own[0], own[3], total);

  Span span = mirrored({1, 2, 'x'});
  printf("span %d %d %c, sum %g, dot %g\n", span.low, span.high, span.tag, sum(3, 0.5, 1.5, 2.0), dot(Floats{1, 2, 3, 4}, Floats{5, 6, 7, 8}));
  printf("triangle %lld, high %d, squares %d\n", triangle(5000000), high_bits(-1LL << 40, 1LL << 40), squares(10));
  printf("started %d, plugin %d, widened %d\n", started, has_plugin(), widen(-3));
}
