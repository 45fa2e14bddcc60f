// For the body or the SetUp of a GoogleTest test. Each takes a device as a second argument.
#ifndef HWQUIRK_GTEST_HPP
#define HWQUIRK_GTEST_HPP

#include <gtest/gtest.h>

#include <hwquirk/hwquirk.hpp>

#define HWQUIRK_SKIP_FOR(reason)                                           \
  do {                                                                     \
    if (const auto hwquirk_reason = ::hwquirk::Manifest::current().reason) \
      GTEST_SKIP() << *hwquirk_reason;                                     \
  } while (false)

#define HWQUIRK_SKIP_IF(...) HWQUIRK_SKIP_FOR(skip_if(__VA_ARGS__))
#define HWQUIRK_NEEDS(...) HWQUIRK_SKIP_FOR(skip_unless(__VA_ARGS__))

#endif
