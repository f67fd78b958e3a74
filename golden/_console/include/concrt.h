// Stands in for <concrt.h>, which programs include for its way to sleep.
#pragma once

namespace Concurrency {
inline void wait(unsigned span) { gridmark::milliseconds(span); }
}
namespace concurrency = Concurrency;
