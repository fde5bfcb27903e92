# The commands of the README. CMake does the work: see CMakePresets.json.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
BUILD = MAKEFLAGS=--no-print-directory cmake --build build -j $(JOBS)

.PHONY: all demo test bench clean

all:
	cmake --preset default $(CMAKE_FLAGS)
	$(BUILD)

demo:
	@sh cmake/install_packages.sh
	@$(MAKE) --no-print-directory all
	build/weft solve gallery:poisson7:64

test:
	@sh cmake/install_packages.sh test
	@$(MAKE) --no-print-directory all
	$(BUILD) --target tests
	ctest --preset default -j $(JOBS) $(CTEST_FLAGS)
	@for backend in cuda opencl nvrtc; do \
	    WEFT_TEST_EVERY_DEVICE=1 build/tests/test_on_device $$backend true || [ $$? = 77 ] || exit; \
	done

bench: all
	$(BUILD) --target benchmarks
	python3 bench/run.py

clean:
	rm -rf build build-*/
