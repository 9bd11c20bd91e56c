#pragma once
// C++ has bool built in.
