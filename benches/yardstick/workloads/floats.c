/* Classic floating-point kernels. The argument names one, which prints its result to a few digits. */
#include <math.h>

#include "common.h"

static uint32_t seed = 1;
static double uniform(void) { return next_random(&seed) / 16777216.0; }

static double nbody(void) {
  enum { N = 8 };
  static struct { double at[3], speed[3], mass; } body[N];
  for (int i = 0; i < N; i++)
    for (int k = 0; k < 3; k++) body[i].at[k] = 40 * uniform(), body[i].speed[k] = uniform(), body[i].mass = uniform();
  for (int step = 0; step < 200000; step++) {
    for (int i = 0; i < N; i++)
      for (int j = i + 1; j < N; j++) {
        double d[3], squared = 0;
        for (int k = 0; k < 3; k++) d[k] = body[i].at[k] - body[j].at[k], squared += d[k] * d[k];
        double pull = 1e-5 / (squared * __builtin_sqrt(squared));
        for (int k = 0; k < 3; k++) {
          body[i].speed[k] -= d[k] * body[j].mass * pull;
          body[j].speed[k] += d[k] * body[i].mass * pull;
        }
      }
    for (int i = 0; i < N; i++)
      for (int k = 0; k < 3; k++) body[i].at[k] += 1e-5 * body[i].speed[k];
  }
  return body[0].at[0];
}

static double spectral(void) {
  enum { N = 1200 };
  static double u[N], v[N];
  for (int i = 0; i < N; i++) u[i] = 1;
  for (int round = 0; round < 20; round++) {
    for (int i = 0; i < N; i++) {
      double sum = 0;
      for (int j = 0; j < N; j++) sum += u[j] / ((i + j) * (i + j + 1) / 2 + i + 1);
      v[i] = sum;
    }
    memcpy(u, v, sizeof u);
  }
  return u[0];
}

static double mandelbrot(void) {
  int inside = 0;
  for (int row = 0; row < 700; row++)
    for (int column = 0; column < 700; column++) {
      double re = column / 300.0 - 1.8, im = row / 300.0 - 1.17, x = re, y = im;
      int step = 0;
      for (; step < 200 && x * x + y * y < 4; step++) {
        double next = x * x - y * y + re;
        y = 2 * x * y + im, x = next;
      }
      inside += step == 200;
    }
  return inside;
}

static double fft(void) {
  enum { N = 2048 };
  static double re[N], im[N], cosines[N], sines[N], first[N];
  for (int i = 0; i < N; i++) first[i] = uniform(), cosines[i] = cos(M_PI * i / N), sines[i] = sin(M_PI * i / N);
  for (int round = 0; round < 2000; round++) {
    for (int i = 0; i < N; i++) re[i] = first[i], im[i] = first[N - 1 - i];
    for (int half = N / 2; half > 0; half /= 2)
      for (int start = 0; start < N; start += 2 * half)
        for (int k = 0, turn = 0; k < half; k++, turn += N / half) {
          int a = start + k, b = a + half;
          double x = re[a] - re[b], y = im[a] - im[b];
          re[a] += re[b], im[a] += im[b];
          re[b] = x * cosines[turn] + y * sines[turn], im[b] = y * cosines[turn] - x * sines[turn];
        }
  }
  return re[1];
}

static double lu(void) {
  enum { N = 160 };
  static double a[N][N];
  for (int round = 0; round < 80; round++) {
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) a[i][j] = uniform() + N * (i == j);
    for (int k = 0; k < N; k++)
      for (int i = k + 1; i < N; i++) {
        double factor = a[i][k] /= a[k][k];
        for (int j = k + 1; j < N; j++) a[i][j] -= factor * a[k][j];
      }
  }
  return a[N - 1][N - 1];
}

static double matrices(void) {
  enum { N = 96 };
  static float a[N][N], b[N][N], c[N][N];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) a[i][j] = uniform(), b[i][j] = uniform();
  for (int round = 0; round < 120; round++)
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) {
        float sum = c[i][j] / 2;
        for (int k = 0; k < N; k++) sum += a[i][k] * b[k][j];
        c[i][j] = sum;
      }
  return c[3][5];
}

static double filter(void) {
  enum { N = 4096 };
  static float in[N], out[N];
  for (int i = 0; i < N; i++) in[i] = uniform();
  float near = 0, far = 0;
  for (int round = 0; round < 6000; round++)
    for (int i = 0; i < N; i++) {
      float sample = 0.2f * in[i] + near;
      near = 0.4f * in[i] + 0.37f * sample + far, far = 0.2f * in[i] - 0.19f * sample;
      out[i] = sample;
    }
  return out[N - 1];
}

typedef struct { float x, y, z; } Vector;
static float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

__attribute__((noinline)) static float distance_to(const Vector *centre, const Vector *ray, float radius) {
  float along = dot(*centre, *ray), inside = radius * radius - dot(*centre, *centre) + along * along;
  return inside < 0 ? 100 : along - __builtin_sqrtf(fabsf(inside));
}

static double rays(void) {
  Vector centres[32];
  for (int i = 0; i < 32; i++) centres[i] = (Vector){8 * uniform() - 4, 8 * uniform() - 4, 8 + uniform()};
  double total = 0;
  for (int pixel = 0; pixel < 700 * 700; pixel++) {
    Vector ray = {pixel % 700 / 700.0f - 0.5f, pixel / 700 / 700.0f - 0.5f, 1};
    float scale = 1 / __builtin_sqrtf(dot(ray, ray)), nearest = 100;
    ray = (Vector){ray.x * scale, ray.y * scale, scale};
    for (int i = 0; i < 32; i++) {
      float distance = distance_to(&centres[i], &ray, 0.6f);
      nearest = distance < nearest ? distance : nearest;
    }
    total += nearest;
  }
  return total;
}

static double integral(void) {
  double sum = 0;
  for (int i = 0; i < 1500000; i++) {
    double x = (i + 0.5) / 500000;
    sum += exp(-x * x / 2) * (1 + x * (0.5 + x * 0.25)) + log(1 + x);
  }
  return sum;
}

static double extended(void) {
  long double sum = 0;
  for (int i = 1; i < 20000000; i++) {
    long double x = 1.0L / i;
    sum += x * (1.1L + x * (2.2L + x * (3.3L + x * 4.4L)));
  }
  return sum;
}

#define KERNEL(name) {#name, name}
static const struct { const char *name; double (*run)(void); } kernels[] = {
    KERNEL(nbody),    KERNEL(spectral), KERNEL(mandelbrot), KERNEL(fft),      KERNEL(lu),
    KERNEL(matrices), KERNEL(filter),   KERNEL(rays),       KERNEL(integral), KERNEL(extended),
};

int main(int argc, char **argv) {
  for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
    if (argc < 2) puts(kernels[i].name);
    else if (!strcmp(argv[1], kernels[i].name)) printf("%.3g\n", kernels[i].run());
}
