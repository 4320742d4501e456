package cformat

import "strconv"

// Layout says how a string of the given length is shown: spaces, its first keep bytes, and spaces.
func (s Spec) Layout(length int) (before, keep, after int) {
	if s.has(hasPrecision) {
		length = min(length, s.precision)
	}
	padding := max(s.width-length, 0)
	if s.has(leftAlign) {
		return 0, length, padding
	}
	return padding, length, 0
}

// AppendChar is %c.
func (s Spec) AppendChar(dst []byte, c byte) []byte {
	return s.pad(append(dst, c), len(dst), len(dst), false)
}

// AppendInteger is %d, %i, %u, %o, %x and %X.
func (s Spec) AppendInteger(dst []byte, value int64) []byte {
	if s.Bare && s.Verb == 'd' {
		return strconv.AppendInt(dst, value, 10)
	}
	start, magnitude, base := len(dst), uint64(value), 10
	switch s.Verb {
	case 'd', 'i':
		if dst = s.appendSign(dst, value < 0); value < 0 {
			magnitude = -magnitude
		}
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; s.has(alternate) && value != 0 {
			dst = append(dst, "0x"...)
		}
	}
	digits := len(dst)
	if value != 0 || !s.has(hasPrecision) {
		dst = strconv.AppendUint(dst, magnitude, base)
	}
	dst = insert(dst, digits, '0', s.precision-(len(dst)-digits))
	if base == 8 && s.has(alternate) && (len(dst) == digits || dst[digits] != '0') {
		dst = insert(dst, digits, '0', 1)
	}
	return s.pad(dst, start, digits, !s.has(hasPrecision))
}

func (s Spec) appendSign(dst []byte, negative bool) []byte {
	switch {
	case negative:
		return append(dst, '-')
	case s.has(plusSign):
		return append(dst, '+')
	case s.has(spaceSign):
		return append(dst, ' ')
	}
	return dst
}

// pad gives dst[start:] its letter case and its width. Zeros, if allowed, go in at digits.
func (s Spec) pad(dst []byte, start, digits int, zerosAllowed bool) []byte {
	if s.Verb < 'a' {
		for i := start; i < len(dst); i++ {
			if dst[i] >= 'a' {
				dst[i] -= 'a' - 'A'
			}
		}
	}
	missing := s.width - (len(dst) - start)
	switch {
	case s.has(leftAlign):
		return insert(dst, len(dst), ' ', missing)
	case s.has(zeroPad) && zerosAllowed:
		return insert(dst, digits, '0', missing)
	}
	return insert(dst, start, ' ', missing)
}

// insert puts count copies of c before dst[at].
func insert(dst []byte, at int, c byte, count int) []byte {
	if count <= 0 {
		return dst
	}
	for range count {
		dst = append(dst, c)
	}
	copy(dst[at+count:], dst[at:])
	for i := range count {
		dst[at+i] = c
	}
	return dst
}
