package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// store is a folder with ID.state for each workflow that is under way, and ID.json for each that has ended.
type store string

const stateSuffix, reportSuffix = ".state", ".json"

func (s store) path(name string) string { return filepath.Join(string(s), name) }

func (s store) exists(name string) bool {
	_, err := os.Stat(s.path(name))
	return err == nil
}

func (s store) has(id string) bool { return s.exists(id+stateSuffix) || s.exists(id+reportSuffix) }

func (s store) unfinished() (ids []string, err error) {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return nil, err
	}
	files, err := os.ReadDir(string(s))
	for _, file := range files {
		if id, ok := strings.CutSuffix(file.Name(), stateSuffix); ok && !s.exists(id+reportSuffix) {
			ids = append(ids, id)
		}
	}
	return ids, err
}

func (s store) read(id string, decode func(io.Reader) error) error {
	file, err := os.Open(s.path(id + stateSuffix))
	if err != nil {
		return err
	}
	return errors.Join(decode(file), file.Close())
}

func (s store) save(id string, encode func(io.Writer) error) error {
	return s.replace(id+stateSuffix, encode)
}

func (s store) finish(id string, r report) error {
	if err := s.replace(id+reportSuffix, func(w io.Writer) error { return json.NewEncoder(w).Encode(r) }); err != nil {
		return err
	}
	return os.Remove(s.path(id + stateSuffix))
}

// replace leaves the old file or the new one, whenever the process is killed or the power fails.
func (s store) replace(name string, encode func(io.Writer) error) error {
	draft, err := os.Create(s.path(name + ".draft"))
	if err != nil {
		return err
	}
	if err := errors.Join(encode(draft), draft.Sync(), draft.Close()); err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	if err := os.Rename(draft.Name(), s.path(name)); err != nil {
		return err
	}
	if folder, err := os.Open(string(s)); err == nil {
		_, _ = folder.Sync(), folder.Close() // for the new name; Windows refuses, and has no other way
	}
	return nil
}
