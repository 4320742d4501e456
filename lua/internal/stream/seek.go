package stream

import (
	"io"
	"math"
	"syscall"
)

// placement lets a file that is only read, and has sought once, keep its position itself, so that a seek
// takes no call on the system.
type placement struct {
	readerAt io.ReaderAt // nil unless the file is of that kind
	isPlaced bool
	position int64 // of the next read from readerAt
	// isAfterSeek makes the next read take the block around the position, where the next seek is likely to fall.
	isAfterSeek bool
	// mirrors says that the buffer, up to its end, has the file's bytes before the position.
	mirrors bool
}

// BlockSize is the size of that block.
const BlockSize = BufferSize / 2

// ExpectLongRead makes the next read fill the buffer.
func (f *File) ExpectLongRead() { f.isAfterSeek = false }

// readInto gives the length of what it has read, and of the part of that which lies before the position.
func (f *File) readInto(room []byte) (n, before int, err error) {
	if !f.isPlaced {
		n, err = f.reader.Read(room)
		return n, 0, err
	}
	if f.isAfterSeek {
		room, before, f.isAfterSeek = room[:BlockSize], int(f.position%BlockSize), false
	}
	n, err = f.readerAt.ReadAt(room, f.position-int64(before))
	if f.mirrors = n > before && !f.isText; n <= before {
		return 0, 0, err
	}
	f.position += int64(n - before)
	return n, before, nil // the next read meets any error again
}

// TrySeek is Seek, if that can neither block nor fail. As in C it keeps buffered input that holds the new
// position, unless a read has met the end of the file since, or the caller says that the file may have changed.
func (f *File) TrySeek(offset int64, whence int, mayHaveChanged bool) (position int64, ok bool) {
	if whence == io.SeekCurrent {
		offset += f.position - int64(f.readAhead()+f.Returned())
	}
	switch behind := f.position - offset; {
	case !f.isPlaced || whence == io.SeekEnd || offset < 0:
		return 0, false
	case f.mirrors && !mayHaveChanged && f.Returned() == 0 && behind >= 0 && behind <= int64(f.end):
		f.next = f.end - int(behind)
	case offset <= math.MaxInt32: // past that, it is for the file system to say which positions there are
		f.arriveAt(offset)
	default:
		return 0, false
	}
	return offset, true
}

// Seek implements io.Seeker.
func (f *File) Seek(offset int64, whence int) (int64, error) {
	if err := f.Flush(); err != nil {
		return 0, err
	}
	if f.seeker == nil {
		return 0, syscall.ESPIPE
	}
	if whence == io.SeekCurrent {
		if offset -= int64(f.readAhead() + f.Returned()); f.isPlaced {
			offset, whence = offset+f.position, io.SeekStart
		}
	}
	position, err := f.seeker.Seek(offset, whence)
	if err == nil {
		f.arriveAt(position)
	}
	return position, err
}

func (f *File) arriveAt(position int64) {
	f.next, f.heldBack, f.lateError, f.returned = f.end, 0, nil, nil
	f.isPlaced, f.position, f.isAfterSeek, f.mirrors = f.readerAt != nil, position, true, false
}
