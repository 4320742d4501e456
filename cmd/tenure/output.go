package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// checkReplaceable finds, before a long run, the usual reasons why its output could not be written.
func checkReplaceable(flag, path string) error {
	if path == "" {
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s: %s is a directory", flag, path)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", flag, err)
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

// replaceFile writes a whole file or none of it. A link, a pipe or a device is written through.
func replaceFile(path string, data []byte) error {
	if info, err := os.Lstat(path); err != nil || info.Mode().IsRegular() {
		return maybe.WriteFile(path, data, 0o666)
	}
	// /dev/stdout may be a file that the script has written to.
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		target, _ := os.Stat(path)
		if info, err := stream.Stat(); err == nil && target != nil && os.SameFile(info, target) {
			_, err := stream.Write(data)
			return err
		}
	}
	if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
		return replaceFile(target, data)
	}
	return os.WriteFile(path, data, 0o666)
}
