// Small SYCL programs, each of which checks its own results against the host's.

#include <sycl/sycl.hpp>

#include <cassert>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <sycl/ext/intel/math.hpp>
#include <vector>

using sycl::ext::oneapi::bfloat16;

constexpr int N = 64;
constexpr int SUB_GROUP = 8;

// Shared memory with N elements, of which the ith is first(i).
template <typename T, typename F> T *filled(sycl::queue &queue, F first) {
  T *cells = sycl::malloc_shared<T>(N, queue);
  for (int i = 0; i < N; i++) cells[i] = first(i);
  return cells;
}

template <typename T, typename F> bool holds(const T *cells, F expected, double tolerance = 0) {
  for (int i = 0; i < N; i++) {
    double found = cells[i], wanted = expected(i);
    if (!(std::abs(found - wanted) <= tolerance * (1 + std::abs(wanted)))) {
      std::printf("  element %d is %.9g, not %.9g\n", i, found, wanted);
      return false;
    }
  }
  return true;
}

int itself(int i) { return i; }

bool buffers(sycl::queue &queue) {
  std::vector<int> cells(N, 3);
  {
    sycl::buffer<int, 2> buffer(cells.data(), {8, N / 8});
    queue.submit([&](sycl::handler &handler) {
      sycl::accessor grid(buffer, handler, sycl::read_write);
      handler.parallel_for(buffer.get_range(), [=](sycl::item<2> at) { grid[at] *= at.get_linear_id(); });
    });
  }
  return holds(cells.data(), [](int i) { return 3 * i; });
}

bool local_memory(sycl::queue &queue) {
  int *cells = filled<int>(queue, itself);
  queue.submit([&](sycl::handler &handler) {
    sycl::local_accessor<int> tile(16, handler);
    handler.parallel_for(sycl::nd_range<1>(N, 16), [=](sycl::nd_item<1> item) {
      tile[item.get_local_id(0)] = cells[item.get_global_id(0)];
      sycl::group_barrier(item.get_group());
      cells[item.get_global_id(0)] = tile[15 - item.get_local_id(0)];
    });
  }).wait();
  return holds(cells, [](int i) { return i ^ 15; });
}

template <typename T> T formula(T x) {
  return sycl::sqrt(x) / (x + 2) + sycl::sin(x) * sycl::exp(-x) + sycl::pow(x, T(0.25)) + sycl::rsqrt(x) + sycl::atan2(x, T(3));
}

bool maths(sycl::queue &queue) {
  float *singles = filled<float>(queue, [](int i) { return i + 1; });
  double *doubles = filled<double>(queue, [](int i) { return i + 1; });
  queue.parallel_for(N, [=](sycl::id<1> i) { singles[i] = formula(singles[i]), doubles[i] = formula(doubles[i]); }).wait();
  auto expected = [](int i) { return formula(i + 1.0); };
  return holds(singles, expected, 1e-4) && holds(doubles, expected, 1e-9);
}

float from_libraries(float x) {
  std::complex<float> z = std::exp(std::complex<float>(0.5f, x)) / std::complex<float>(x, 2);
  char from[8] = {1, 2, 3, 4, 5, 6, 7, 8}, to[8];
  std::memcpy(to, from, 8);
  int exponent;
  assert(x >= 0);
  return z.real() + std::tgamma(1 + x / N) + std::frexp(x, &exponent) + exponent + to[int(x) % 8];
}

bool device_libraries(sycl::queue &queue) {
  float *cells = filled<float>(queue, itself);
  queue.parallel_for(N, [=](sycl::id<1> i) {
    cells[i] = from_libraries(cells[i]) + sycl::ext::intel::math::float2int_rd(cells[i] + 0.75f);
  }).wait();
  return holds(cells, [](int i) { return from_libraries(i) + i; }, 1e-4);
}

// Runs `step` on the cells in sub-groups of a known size.
template <typename T, typename F> void in_sub_groups(sycl::queue &queue, T *cells, F step) {
  queue.parallel_for(sycl::nd_range<1>(N, 16), [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(SUB_GROUP)]] {
    cells[item.get_global_id(0)] = step(item.get_sub_group(), &cells[item.get_global_id(0)]);
  }).wait();
}

bool shuffles(sycl::queue &queue) {
  int *cells = filled<int>(queue, itself);
  in_sub_groups(queue, cells, [](sycl::sub_group group, int *cell) {
    int lane = group.get_local_linear_id(), left = sycl::shift_group_left(group, *cell, 2);
    int right = sycl::shift_group_right(group, *cell, 1);
    sycl::float2 pair = sycl::permute_group_by_xor(group, sycl::float2(*cell, 1), 3);
    return int(pair.x()) + 100 * sycl::select_from_group(group, *cell, (lane + 5) % SUB_GROUP) +
           10000 * (lane < SUB_GROUP - 2 ? left : *cell + 2) + 1000000 * (lane > 0 ? right : *cell - 1);
  });
  return holds(cells, [](int i) {
    int lane = i % SUB_GROUP;
    return (i ^ 3) + 100 * (i - lane + (lane + 5) % SUB_GROUP) + 10000 * (i + 2) + 1000000 * (i - 1);
  });
}

bool block_reads(sycl::queue &queue) {
  int *from = filled<int>(queue, [](int i) { return 7 * i; }), *copy = filled<int>(queue, itself);
  int *cells = filled<int>(queue, itself);
  in_sub_groups(queue, cells, [=](sycl::sub_group group, int *cell) {
    auto global = [&](int *all) {
      int *start = all + (cell - cells) - group.get_local_linear_id();
      return sycl::address_space_cast<sycl::access::address_space::global_space, sycl::access::decorated::yes>(start);
    };
    int value = group.load(global(from));
    group.store(global(copy), value + 1);
    return value;
  });
  return holds(cells, [](int i) { return 7 * i; }) && holds(copy, [](int i) { return 7 * i + 1; });
}

bool group_algorithms(sycl::queue &queue) {
  int *cells = filled<int>(queue, itself);
  in_sub_groups(queue, cells, [](sycl::sub_group group, int *cell) {
    return sycl::inclusive_scan_over_group(group, 1, sycl::plus<>()) + 100 * sycl::group_broadcast(group, *cell, 2) +
           10000 * sycl::reduce_over_group(group, *cell, sycl::maximum<>()) - sycl::any_of_group(group, *cell == 3);
  });
  return holds(cells, [](int i) { return i % 8 + 1 + 100 * (i / 8 * 8 + 2) + 10000 * (i | 7) - (i < 8); });
}

bool atomics_and_reductions(sycl::queue &queue) {
  float *total = filled<float>(queue, itself);
  int *sum = filled<int>(queue, itself);
  queue.parallel_for(sycl::nd_range<1>(N, 16), sycl::reduction(sum, sycl::plus<>()), [=](sycl::nd_item<1> item, auto &partial) {
    sycl::atomic_ref<float, sycl::memory_order::relaxed, sycl::memory_scope::device>(*total) += 0.5f;
    partial += int(item.get_global_id(0));
  }).wait();
  return *total == N / 2 && *sum == N * (N - 1) / 2;
}

bool narrow_floats(sycl::queue &queue) {
  auto first = [](int i) { return 1 + i / 256.0f; };
  auto narrowed = [](float x) { return float(bfloat16(x)) + float(sycl::half(x)); };
  float *cells = filled<float>(queue, first);
  queue.parallel_for(N, [=](sycl::id<1> i) { cells[i] = narrowed(cells[i]); }).wait();
  return holds(cells, [=](int i) { return narrowed(first(i)); });
}

struct Line { int slope; float offset; };
constexpr sycl::specialization_id<Line> line(Line{1, 0});

bool specialization_constants(sycl::queue &queue) {
  int *cells = filled<int>(queue, itself);
  queue.submit([&](sycl::handler &handler) {
    handler.set_specialization_constant<line>({3, 2});
    handler.parallel_for(N, [=](sycl::item<1> i, sycl::kernel_handler kernel) {
      Line chosen = kernel.get_specialization_constant<line>();
      cells[i] = chosen.slope * cells[i] + chosen.offset;
    });
  }).wait();
  return holds(cells, [](int i) { return 3 * i + 2; });
}

int main() {
#define PROGRAM(name) std::make_pair(#name, &name)
  const auto programs = {
      PROGRAM(buffers),          PROGRAM(local_memory),           PROGRAM(maths),
      PROGRAM(device_libraries), PROGRAM(shuffles),               PROGRAM(block_reads),
      PROGRAM(group_algorithms), PROGRAM(atomics_and_reductions), PROGRAM(narrow_floats),
      PROGRAM(specialization_constants),
  };
  sycl::queue queue;
  int failures = 0;
  for (auto [name, program] : programs) {
    bool passed = false;
    try {
      passed = program(queue);
    } catch (const sycl::exception &error) {
      std::printf("  %s\n", error.what());
    }
    std::printf("%s: %s\n", name, passed ? "ok" : "FAILED");
    std::fflush(stdout);
    failures += !passed;
  }
  return failures != 0;
}
