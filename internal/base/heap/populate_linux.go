package heap

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// hugePageBytes is also how much is populated at a time, so that no other thread has long to wait for the address space.
const hugePageBytes = 2 << 20

// populate backs a block with memory in the background, and keeps no hold on it. Neither advice changes
// what the memory holds, and a kernel that refuses them leaves the pages to be faulted in as usual.
func populate(block []byte) {
	_ = unix.Madvise(block, unix.MADV_HUGEPAGE)
	start, size := uintptr(unsafe.Pointer(&block[0])), uintptr(len(block))
	go func() {
		for done := uintptr(0); done < size; done += hugePageBytes {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, start+done, min(hugePageBytes, size-done), unix.MADV_POPULATE_WRITE)
		}
	}()
}
