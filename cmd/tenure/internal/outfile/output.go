// Package outfile writes the outputs of a command, so that no ending leaves half a file over a good
// one, and no reader keeps a stopped run from ending.
package outfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// StandardOutput is the name of an output that is not a file.
const StandardOutput = "-"

// Encoder writes the whole of an output.
type Encoder func(io.Writer) error

func Bytes(data []byte) Encoder {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// CheckName refuses a name that is a slip, and would lose a script or one of the other files.
func CheckName(flag, path string, others ...string) error {
	if strings.EqualFold(filepath.Ext(path), ".lua") {
		return fmt.Errorf("%s %s would write over a script: %[1]s takes the name of a file to write", flag, path)
	}
	for _, other := range others {
		if IsSameFile(path, other) {
			return fmt.Errorf("%s %s would write over %s, which this command also uses", flag, path, other)
		}
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s: %s is a directory", flag, path)
	}
	return nil
}

// IsSameFile reports whether two paths lead to one regular file, or would once it is written.
func IsSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil && errB != nil {
		a, errA = filepath.Abs(a)
		b, errB = filepath.Abs(b)
		return errA == nil && errB == nil && a == b
	}
	return errA == nil && errB == nil && infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}

// Check finds, before long work, the reasons why Write should not or could not write path.
func Check(flag, path string, others ...string) error {
	switch path {
	case StandardOutput:
		return nil
	case "":
		return fmt.Errorf("%s: name the file to write, or - for standard output", flag)
	}
	if err := CheckName(flag, path, others...); err != nil {
		return err
	}
	if target, isReplaced := replacedFile(path); isReplaced {
		draft, err := newDraft(target)
		if err != nil {
			return fmt.Errorf("%s: %w", flag, writeError(path, err))
		}
		discard(draft)
	}
	return nil
}

// Write writes a whole file or none of it. A pipe or a device is written through.
func Write(path string, encode Encoder) error {
	if stream := streamAt(path); stream != nil {
		return encode(stream)
	}
	if target, isReplaced := replacedFile(path); isReplaced {
		return replace(path, target, encode)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(encode(file), file.Close())
}

// WriteForRun is Write, but that a run which was stopped does not wait long for a reader.
func WriteForRun(run context.Context, path string, encode Encoder) error {
	if _, isReplaced := replacedFile(path); isReplaced {
		return Write(path, encode)
	}
	_, err := Abandonable(run, Patience, func() (struct{}, error) { return struct{}{}, Write(path, encode) })
	return err
}

// streamAt gives the standard stream that path stands for, or nil. /dev/stdout may lead to a file that
// the script has written to.
func streamAt(path string) *os.File {
	if path == StandardOutput {
		return os.Stdout
	}
	link, linkErr := os.Lstat(path)
	target, targetErr := os.Stat(path)
	if linkErr != nil || targetErr != nil || link.Mode().IsRegular() {
		return nil
	}
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && os.SameFile(info, target) {
			return stream
		}
	}
	return nil
}

// replacedFile follows links, and reports whether they end at a file to replace or to create.
func replacedFile(path string) (target string, isReplaced bool) {
	if streamAt(path) != nil {
		return "", false
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	} else if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		path = missingTarget(path)
	}
	info, err := os.Lstat(path)
	return path, err != nil || info.Mode().IsRegular()
}

// missingTarget follows links that lead to no file yet, and so are in no circle.
func missingTarget(path string) string {
	for {
		target, err := os.Readlink(path)
		folder, folderErr := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil || folderErr != nil {
			return path
		} else if path = target; !filepath.IsAbs(target) {
			path = filepath.Join(folder, target)
		}
	}
}

// replace writes target, which the user knows as path.
func replace(path, target string, encode Encoder) error {
	draft, err := newDraft(target)
	if err != nil {
		return writeError(path, err)
	}
	defer discard(draft)
	if err := encode(draft); err != nil {
		if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == draft.Name() {
			return writeError(path, err)
		}
		return err // of the encoder's input
	}
	if err := errors.Join(draft.Sync(), draft.Close()); err != nil {
		return writeError(path, err)
	}
	if err := os.Rename(draft.Name(), target); err != nil {
		return err
	}
	syncDirectory(filepath.Dir(target))
	return nil
}

// syncDirectory puts a new name on disk, which a file's own Sync does not. Windows and some file systems
// refuse, and have no other way.
func syncDirectory(path string) {
	if directory, err := os.Open(path); err == nil {
		_, _ = directory.Sync(), directory.Close()
	}
}

// writeError names the user's path, and not that of a draft.
func writeError(path string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
