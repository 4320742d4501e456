package stream

import (
	"slices"
	"syscall"

	"golang.org/x/sys/windows"
)

// runtimeErrors are the errors of Microsoft's C runtime, each with what it stands for: the system's
// codes, and the numbers that Go makes up for the names of POSIX.
var runtimeErrors = []struct {
	errno   int
	message string
	causes  []syscall.Errno
}{
	{2, "No such file or directory", []syscall.Errno{
		windows.ERROR_FILE_NOT_FOUND, windows.ERROR_PATH_NOT_FOUND, windows.ERROR_INVALID_DRIVE, windows.ERROR_BAD_NETPATH,
		windows.ERROR_BAD_NET_NAME, windows.ERROR_BAD_PATHNAME, windows.ERROR_FILENAME_EXCED_RANGE,
	}},
	{9, "Bad file descriptor", []syscall.Errno{syscall.EBADF, windows.ERROR_INVALID_HANDLE}},
	{12, "Not enough space", []syscall.Errno{windows.ERROR_NOT_ENOUGH_MEMORY, windows.ERROR_NOT_ENOUGH_QUOTA}},
	{13, "Permission denied", []syscall.Errno{
		syscall.EISDIR, windows.ERROR_ACCESS_DENIED, windows.ERROR_CURRENT_DIRECTORY, windows.ERROR_WRITE_PROTECT,
		windows.ERROR_NOT_READY, windows.ERROR_SHARING_VIOLATION, windows.ERROR_LOCK_VIOLATION,
		windows.ERROR_NETWORK_ACCESS_DENIED, windows.ERROR_CANNOT_MAKE,
	}},
	{17, "File exists", []syscall.Errno{windows.ERROR_FILE_EXISTS, windows.ERROR_ALREADY_EXISTS}},
	{18, "Improper link", []syscall.Errno{windows.ERROR_NOT_SAME_DEVICE}},
	{24, "Too many open files", []syscall.Errno{windows.ERROR_TOO_MANY_OPEN_FILES}},
	{28, "No space left on device", []syscall.Errno{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL}},
	{29, "Invalid seek", []syscall.Errno{syscall.ESPIPE}},
	{32, "Broken pipe", []syscall.Errno{windows.ERROR_BROKEN_PIPE, windows.ERROR_NO_DATA, windows.ERROR_PIPE_NOT_CONNECTED}},
	{41, "Directory not empty", []syscall.Errno{windows.ERROR_DIR_NOT_EMPTY}},
}

func describeErrno(number syscall.Errno) (message string, errno int) {
	for _, e := range runtimeErrors {
		if slices.Contains(e.causes, number) {
			return e.message, e.errno
		}
	}
	return "Invalid argument", 22 // as the C runtime has it
}
