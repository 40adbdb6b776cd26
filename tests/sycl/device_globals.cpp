// The host and a kernel share two variables. It is a program of its own, since each device image has its own `table`.

#include <sycl/sycl.hpp>

#include <cstdio>

namespace experimental = sycl::ext::oneapi::experimental;

experimental::device_global<int> counter;
experimental::device_global<int[4], decltype(experimental::properties(experimental::device_image_scope))> table;

int main() {
  sycl::queue queue;
  int start = 40, end = 0, entries[4] = {1, 2, 3, 4};
  queue.copy(&start, counter).wait();
  queue.copy(entries, table).wait();
  queue.single_task([] { counter = counter + table[1], table[3] = 9; }).wait();
  queue.copy(counter, &end).wait();
  queue.copy(table, entries).wait();
  bool passed = end == 42 && entries[3] == 9;
  std::printf("device_globals: %s\n", passed ? "ok" : "FAILED");
  return !passed;
}
