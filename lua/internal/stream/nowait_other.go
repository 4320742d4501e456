//go:build unix && !linux

package stream

import "errors"

func writeWithoutWaiting(int, []byte) (int, error) { return 0, errors.ErrUnsupported }
