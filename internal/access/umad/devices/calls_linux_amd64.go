package devices

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_X86_64

// olderCalls are those that newer architectures have only in their "at" forms.
var olderCalls = map[uint32]handler{
	unix.SYS_OPEN: func(s *supervisor, c *call) reply {
		return s.open(c, unix.AT_FDCWD, c.args[0], int(c.args[1]), c.args[2])
	},
	unix.SYS_STAT: func(s *supervisor, c *call) reply { return s.stat(c, unix.AT_FDCWD, c.args[0], c.args[1], 0) },
	unix.SYS_LSTAT: func(s *supervisor, c *call) reply {
		return s.stat(c, unix.AT_FDCWD, c.args[0], c.args[1], unix.AT_SYMLINK_NOFOLLOW)
	},
	unix.SYS_ACCESS: func(s *supervisor, c *call) reply { return s.access(c, unix.AT_FDCWD, c.args[0], c.args[1]) },
	unix.SYS_READLINK: func(s *supervisor, c *call) reply {
		return s.readlink(c, unix.AT_FDCWD, c.args[0], c.args[1], c.args[2])
	},
	unix.SYS_UNLINK: func(s *supervisor, c *call) reply { return s.change(c, unix.AT_FDCWD, c.args[0], unix.Unlink) },
	unix.SYS_MKDIR:  func(s *supervisor, c *call) reply { return s.change(c, unix.AT_FDCWD, c.args[0], makeFolder) },
}
