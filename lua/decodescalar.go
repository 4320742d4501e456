package lua

import (
	"encoding/base64"
	"fmt"
	"reflect"
	"strings"
)

func (d *decoder) decodeString(v Value, target reflect.Value, p *plan) error {
	text, err := d.countedText(v)
	switch {
	case err != nil:
		return err
	case p.isJSONNumber:
		if numeral, err := jsonNumeral(text); err != nil || numeral != text {
			return fmt.Errorf("%w: %q is not a number", ErrWrongType, abridged(text))
		}
		fallthrough
	case p.kind == reflect.String:
		target.SetString(strings.Clone(text))
	case p.kind != reflect.Slice || p.elem.kind != reflect.Uint8:
		return mismatch(p, TypeString)
	case !d.withinJSON:
		target.SetBytes([]byte(text))
	default:
		decoded, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return fmt.Errorf("%w: bytes within a type with MarshalJSON are in base64: %w", ErrWrongType, err)
		}
		target.SetBytes(decoded)
	}
	return nil
}

func decodeNumber(v Value, target reflect.Value, p *plan) error {
	switch {
	case p.isJSONNumber:
		numeral, err := v.appendNumeral(nil)
		target.SetString(string(numeral))
		return err
	case p.isFloat():
		return decodeFloat(v, target, p)
	case !p.isNumeric():
		return mismatch(p, TypeNumber)
	}
	switch n, err := v.Int(); {
	case err != nil:
		return err
	case p.isInt() && !target.OverflowInt(n):
		target.SetInt(n)
	case p.isUint() && n >= 0 && !target.OverflowUint(uint64(n)):
		target.SetUint(uint64(n))
	default:
		return outOfRange(v, p)
	}
	return nil
}

func decodeFloat(v Value, target reflect.Value, p *plan) error {
	f, err := v.Float()
	if p.kind == reflect.Float32 {
		if f, err = withBits(f, 64, 32); err != nil {
			return outOfRange(v, p)
		}
	}
	target.SetFloat(f)
	return err
}

func outOfRange(v Value, p *plan) error {
	return fmt.Errorf("%w: %v is out of range for %v", ErrWrongType, v, p.typ)
}
