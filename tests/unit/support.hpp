#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <ostream>
#include <string>

#include <hwquirk/hwquirk.hpp>

// The message of the Error that the code throws; empty if it throws none.
inline std::string error_of(const std::function<void()>& code) {
  try {
    code();
  } catch (const hwquirk::Error& error) {
    return error.what();
  }
  return {};
}

#define CHECK_ERROR(expression, text) \
  CHECK_THROWS_WITH_AS(static_cast<void>(expression), doctest::Contains(text), hwquirk::Error)
