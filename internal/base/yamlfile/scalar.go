package yamlfile

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/isrsim/isrsim/internal/base/suggest"
)

// Choice is a word from a short list, in small letters.
type Choice interface{ Choices() []string }

// decodeScalar goes by the text alone, so quotes around a number change nothing.
func (d Dialect) decodeScalar(node *yaml.Node, into reflect.Value, f *Field) error {
	if node.Kind != yaml.ScalarNode {
		return Errorf(node.Line, "expected a single value here")
	}
	var wanted string
	switch target := into.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return At(node.Line, target.UnmarshalText([]byte(node.Value)))
	case *time.Duration:
		var err error
		*target, err = time.ParseDuration(node.Value)
		if err != nil {
			wanted = "a time such as 2s"
		}
	case Choice:
		into.SetString(strings.ToLower(node.Value))
		if !slices.Contains(target.Choices(), into.String()) {
			wanted = suggest.Or(target.Choices())
		}
	default:
		wanted = d.setPlain(node.Value, into, f.Tag)
	}
	switch {
	case wanted == "":
		return nil
	case f.Key == "":
		return Errorf(node.Line, "%.40q is not %s", node.Value, wanted)
	default:
		return Errorf(node.Line, "%.40q is not %s, as %s must be", node.Value, wanted, f.Key)
	}
}

// setPlain returns "", or else what the text should have been.
func (d Dialect) setPlain(text string, into reflect.Value, tag reflect.StructTag) (wanted string) {
	switch into.Kind() {
	case reflect.Bool:
		if (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).Decode(into.Addr().Interface()) != nil {
			return "true or false"
		}
	case reflect.String:
		into.SetString(text)
		if longest := int(Limit(tag, "max", math.MaxInt32)); len(text) > longest {
			return fmt.Sprintf("within %d bytes", longest)
		}
	default:
		return d.setNumber(text, into, tag)
	}
	return ""
}

var padded = regexp.MustCompile(`^[-+]?0\d+$`)

// setNumber reads decimal or 0x hex.
func (d Dialect) setNumber(text string, into reflect.Value, tag reflect.StructTag) (wanted string) {
	digits, base := strings.TrimPrefix(text, "+"), 10
	if hex, isHex := strings.CutPrefix(strings.ToLower(digits), "0x"); isHex {
		digits, base = hex, 16
	}
	var number float64
	var err error
	wanted = "a whole number"
	switch {
	case into.CanUint():
		var whole uint64
		whole, err = strconv.ParseUint(digits, base, into.Type().Bits())
		into.SetUint(whole)
		number = float64(whole)
	case into.CanInt():
		var whole int64
		whole, err = strconv.ParseInt(digits, base, into.Type().Bits())
		into.SetInt(whole)
		number = float64(whole)
	default:
		number, err = strconv.ParseFloat(text, 64)
		into.SetFloat(number)
		wanted = "a number"
	}
	switch least, most := Bounds(into.Type(), tag); {
	case !d.Padded && padded.MatchString(text):
		return wanted + " without a leading zero"
	case err == nil && number >= least && number <= most:
		return ""
	case most > math.MaxUint32:
		return wanted
	default:
		return fmt.Sprintf("%s from %.10g to %.10g", wanted, least, most)
	}
}
