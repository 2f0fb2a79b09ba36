// What nvcc defines and clang does not. gestell-lower includes a part of this
// file only after clang has failed for want of it, since many projects define
// these names themselves. Each part has the macro that selects it.

#ifndef GESTELL_NVCC_COMPAT_H
#define GESTELL_NVCC_COMPAT_H
#pragma clang system_header

#ifdef GESTELL_NVCC_CACHE_HINTS

// Each access moves a whole value as one, two or four words.
#define GESTELL_STORE(Name, Op)                                                \
  template <class T>                                                           \
  inline __device__ void Name(T *to, typename __gestell_same<T>::type value) { \
    __gestell_words<T> w;                                                      \
    __builtin_memcpy(&w, &value, sizeof(T));                                   \
    if (sizeof(T) == 1)                                                        \
      asm(Op ".b8 [%0], %1;" ::"l"(to), "r"(w.x[0]) : "memory");               \
    else if (sizeof(T) == 2)                                                   \
      asm(Op ".b16 [%0], %1;" ::"l"(to), "r"(w.x[0]) : "memory");              \
    else if (sizeof(T) == 4)                                                   \
      asm(Op ".b32 [%0], %1;" ::"l"(to), "r"(w.x[0]) : "memory");              \
    else if (sizeof(T) == 8)                                                   \
      asm(Op ".v2.b32 [%0], {%1, %2};" ::"l"(to), "r"(w.x[0]), "r"(w.x[1])     \
          : "memory");                                                         \
    else                                                                       \
      asm(Op ".v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(w.x[0]),         \
          "r"(w.x[1]), "r"(w.x[2]), "r"(w.x[3])                                \
          : "memory");                                                         \
  }

#define GESTELL_LOAD(Name, Op)                                                 \
  template <class T> inline __device__ T Name(const T *from) {                 \
    __gestell_words<T> w;                                                      \
    if (sizeof(T) == 1)                                                        \
      asm(Op ".u8 %0, [%1];" : "=r"(w.x[0]) : "l"(from) : "memory");           \
    else if (sizeof(T) == 2)                                                   \
      asm(Op ".u16 %0, [%1];" : "=r"(w.x[0]) : "l"(from) : "memory");          \
    else if (sizeof(T) == 4)                                                   \
      asm(Op ".b32 %0, [%1];" : "=r"(w.x[0]) : "l"(from) : "memory");          \
    else if (sizeof(T) == 8)                                                   \
      asm(Op ".v2.b32 {%0, %1}, [%2];"                                         \
          : "=r"(w.x[0]), "=r"(w.x[1])                                         \
          : "l"(from)                                                          \
          : "memory");                                                         \
    else                                                                       \
      asm(Op ".v4.b32 {%0, %1, %2, %3}, [%4];"                                 \
          : "=r"(w.x[0]), "=r"(w.x[1]), "=r"(w.x[2]), "=r"(w.x[3])             \
          : "l"(from)                                                          \
          : "memory");                                                         \
    T value;                                                                   \
    __builtin_memcpy(&value, &w, sizeof(T));                                   \
    return value;                                                              \
  }

// The pointer alone chooses the type, as it does among nvcc's overloads.
template <class T> struct __gestell_same {
  typedef T type;
};

template <class T> struct __gestell_words {
  static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0,
                "a cache hint needs a type of 1, 2, 4, 8 or 16 bytes");
  unsigned x[4] = {};
};

GESTELL_STORE(__stcs, "st.global.cs")
GESTELL_STORE(__stcg, "st.global.cg")
GESTELL_STORE(__stwb, "st.global.wb")
GESTELL_LOAD(__ldca, "ld.global.ca")
GESTELL_LOAD(__ldlu, "ld.global.lu")

#undef GESTELL_STORE
#undef GESTELL_LOAD
#endif // GESTELL_NVCC_CACHE_HINTS

#ifdef GESTELL_NVCC_MIN_MAX

// Only host code calls these, and Gestell compiles none of that.
#define GESTELL_EXTREME(Name, Op)                                              \
  template <class A, class B>                                                  \
  inline __host__ auto Name(A a, B b) -> decltype(a + b) {                     \
    return a Op b ? a : b;                                                     \
  }

GESTELL_EXTREME(min, <)
GESTELL_EXTREME(umin, <)
GESTELL_EXTREME(llmin, <)
GESTELL_EXTREME(ullmin, <)
GESTELL_EXTREME(max, >)
GESTELL_EXTREME(umax, >)
GESTELL_EXTREME(llmax, >)
GESTELL_EXTREME(ullmax, >)

#undef GESTELL_EXTREME
#endif // GESTELL_NVCC_MIN_MAX

#ifdef GESTELL_NVCC_ATOMICS

#define __NV_ATOMIC_RELAXED __ATOMIC_RELAXED
#define __NV_ATOMIC_CONSUME __ATOMIC_CONSUME
#define __NV_ATOMIC_ACQUIRE __ATOMIC_ACQUIRE
#define __NV_ATOMIC_RELEASE __ATOMIC_RELEASE
#define __NV_ATOMIC_ACQ_REL __ATOMIC_ACQ_REL
#define __NV_ATOMIC_SEQ_CST __ATOMIC_SEQ_CST
#define __NV_THREAD_SCOPE_THREAD __MEMORY_SCOPE_SINGLE
#define __NV_THREAD_SCOPE_BLOCK __MEMORY_SCOPE_WRKGRP
#define __NV_THREAD_SCOPE_CLUSTER __MEMORY_SCOPE_CLUSTR
#define __NV_THREAD_SCOPE_DEVICE __MEMORY_SCOPE_DEVICE
#define __NV_THREAD_SCOPE_SYSTEM __MEMORY_SCOPE_SYSTEM

// The scope may be left out. clang 22 widens each to the system.
constexpr int __gestell_scope(int scope = __NV_THREAD_SCOPE_SYSTEM) {
  return scope;
}

#define __gestell_atomic(Op, at, value, order, ...)                            \
  __scoped_atomic_##Op(at, value, order, __gestell_scope(__VA_ARGS__))

#define __nv_atomic_load_n(at, order, ...)                                     \
  __scoped_atomic_load_n(at, order, __gestell_scope(__VA_ARGS__))
#define __nv_atomic_thread_fence(order, ...)                                   \
  __scoped_atomic_thread_fence(order, __gestell_scope(__VA_ARGS__))
#define __nv_atomic_compare_exchange_n(at, old, value, weak, pass, fail, ...)  \
  __scoped_atomic_compare_exchange_n(at, old, value, weak, pass, fail,         \
                                     __gestell_scope(__VA_ARGS__))
#define __nv_atomic_load(...) __gestell_atomic(load, __VA_ARGS__)
#define __nv_atomic_store(...) __gestell_atomic(store, __VA_ARGS__)
#define __nv_atomic_store_n(...) __gestell_atomic(store_n, __VA_ARGS__)
#define __nv_atomic_exchange_n(...) __gestell_atomic(exchange_n, __VA_ARGS__)
#define __nv_atomic_fetch_add(...) __gestell_atomic(fetch_add, __VA_ARGS__)
#define __nv_atomic_fetch_sub(...) __gestell_atomic(fetch_sub, __VA_ARGS__)
#define __nv_atomic_fetch_and(...) __gestell_atomic(fetch_and, __VA_ARGS__)
#define __nv_atomic_fetch_or(...) __gestell_atomic(fetch_or, __VA_ARGS__)
#define __nv_atomic_fetch_xor(...) __gestell_atomic(fetch_xor, __VA_ARGS__)
#define __nv_atomic_fetch_min(...) __gestell_atomic(fetch_min, __VA_ARGS__)
#define __nv_atomic_fetch_max(...) __gestell_atomic(fetch_max, __VA_ARGS__)
#define __nv_atomic_add(...) ((void)__nv_atomic_fetch_add(__VA_ARGS__))
#define __nv_atomic_sub(...) ((void)__nv_atomic_fetch_sub(__VA_ARGS__))
#define __nv_atomic_and(...) ((void)__nv_atomic_fetch_and(__VA_ARGS__))
#define __nv_atomic_or(...) ((void)__nv_atomic_fetch_or(__VA_ARGS__))
#define __nv_atomic_xor(...) ((void)__nv_atomic_fetch_xor(__VA_ARGS__))
#define __nv_atomic_min(...) ((void)__nv_atomic_fetch_min(__VA_ARGS__))
#define __nv_atomic_max(...) ((void)__nv_atomic_fetch_max(__VA_ARGS__))
#endif // GESTELL_NVCC_ATOMICS

#ifdef GESTELL_NVCC_HOST_MATH
#include <math.h>

__host__ float rsqrtf(float);
__host__ double rsqrt(double);
#endif // GESTELL_NVCC_HOST_MATH

#endif
