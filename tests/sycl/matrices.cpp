// A product of cooperative matrices. A CPU without matrix hardware cannot run it, so its module is only validated.

#include <sycl/sycl.hpp>

namespace matrix = sycl::ext::oneapi::experimental::matrix;
using matrix::joint_matrix, matrix::layout, matrix::use;

template <typename T> auto global(T *pointer) {
  return sycl::address_space_cast<sycl::access::address_space::global_space, sycl::access::decorated::no>(pointer);
}

int main() {
  sycl::queue queue;
  sycl::half *factors = sycl::malloc_shared<sycl::half>(512, queue);
  float *product = sycl::malloc_shared<float>(128, queue);
  queue.parallel_for(sycl::nd_range<1>(16, 16), [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(16)]] {
    sycl::sub_group group = item.get_sub_group();
    joint_matrix<sycl::sub_group, sycl::half, use::a, 8, 16, layout::row_major> left;
    joint_matrix<sycl::sub_group, sycl::half, use::b, 16, 16, layout::row_major> right;
    joint_matrix<sycl::sub_group, float, use::accumulator, 8, 16> sum;
    matrix::joint_matrix_fill(group, sum, 1.0f);
    for (int part = 0; part < 2; part++) {
      matrix::joint_matrix_load(group, left, global(factors + 128 * part), 16);
      matrix::joint_matrix_load(group, right, global(factors + 256), 16);
      matrix::joint_matrix_mad(group, sum, left, right, sum);
    }
    matrix::joint_matrix_apply(group, sum, [](float &element) { element *= 2; });
    matrix::joint_matrix_store(group, sum, global(product), 16, layout::row_major);
  }).wait();
}
