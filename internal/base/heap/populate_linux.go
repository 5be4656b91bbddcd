package heap

import (
	"time"

	"golang.org/x/sys/unix"
)

const (
	hugePageBytes = 2 << 20
	// A huge page that takes slowHugePage costs more than small ones would. The kernel has had to
	// move others out of its way, or a hypervisor has taken the free ones back.
	slowHugePage = 700 * time.Microsecond
)

// populate backs a part of the heap with memory. Neither advice changes
// what the memory holds, and a kernel that refuses them leaves the pages to be faulted in as usual.
func populate(start, end uintptr) {
	huge := true
	for page := start&^(hugePageBytes-1) + hugePageBytes; page+hugePageBytes <= end; page += hugePageBytes {
		if huge {
			_, _, _ = unix.Syscall(unix.SYS_MADVISE, page, hugePageBytes, unix.MADV_HUGEPAGE)
		}
		began := time.Now()
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, page, hugePageBytes, unix.MADV_POPULATE_WRITE)
		huge = huge && time.Since(began) < slowHugePage
	}
}
