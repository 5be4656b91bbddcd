package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/base/text"
)

// Param is a typed argument of a command. Its functions run on the model's goroutine.
type Param[T any] struct {
	Name, Help string
	// Parse says in its error what the word should have been.
	Parse func(sw *chassis.Chassis, word string) (T, error)
	// Choices, if set, lists the words that Tab offers.
	Choices func(sw *chassis.Chassis) []string
	Secret  Secrecy
}

// Secrecy says where an argument must not appear.
type Secrecy int

const (
	Public Secrecy = iota
	// Unlogged stays out of the event log.
	Unlogged
	// Password also stays out of the history, and of whatever part of a recording leaves its folder.
	Password
)

// AnyParam is a param of any type.
type AnyParam interface {
	about() paramInfo
	read(sw *chassis.Chassis, word string) (argument, error)
}

// argument is what a Param of any type has read.
type argument interface{ about() paramInfo }

// parsed is what a param has made of a word.
type parsed[T any] struct {
	*Param[T]
	value T
}

type Params []AnyParam

type paramInfo struct {
	name, help string
	choices    func(sw *chassis.Chassis) []string
	secret     Secrecy
}

func (p paramInfo) placeholder() string { return strings.ToUpper(p.name) }

func (p *Param[T]) about() paramInfo { return paramInfo{p.Name, p.Help, p.Choices, p.Secret} }

func (p *Param[T]) read(sw *chassis.Chassis, word string) (argument, error) {
	value, err := p.Parse(sw, word)
	return parsed[T]{p, value}, err
}

// All returns every value that was given for the parameter.
func (p *Param[T]) All(c *Call) []T {
	var all []T
	for _, v := range c.values {
		if given, ok := v.argument.(parsed[T]); ok && given.Param == p {
			all = append(all, given.value)
		}
	}
	return all
}

func (p *Param[T]) Given(c *Call) bool { return len(p.All(c)) > 0 }

// Or returns the parameter's value, or fallback if it was left out.
func (p *Param[T]) Or(c *Call, fallback T) T { return append(p.All(c), fallback)[0] }

// Of returns the parameter's value, or the zero value if it was left out.
func (p *Param[T]) Of(c *Call) T { return p.Or(c, *new(T)) }

type Integer interface {
	~int | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Number is a whole number that is not negative, in decimal or as 0x and hex digits.
func Number[T Integer](name, help string, least, most T) *Param[T] {
	span := fmt.Sprintf("%d to %d", least, most)
	return Parsed(name, help+" ("+span+")", "a number from "+span, func(word string) (T, bool) {
		digits, hex := strings.CutPrefix(strings.ToLower(word), "0x")
		n, err := strconv.ParseUint(digits, Either(hex, 16, 10), 64)
		return T(n), err == nil && n >= uint64(least) && n <= uint64(most)
	})
}

// Parsed is a parameter that a function reads without the chassis. expected says what a word that it refuses should have been.
func Parsed[T any](name, help, expected string, parse func(word string) (value T, valid bool)) *Param[T] {
	return &Param[T]{Name: name, Help: help, Parse: func(_ *chassis.Chassis, word string) (T, error) {
		value, valid := parse(word)
		if !valid {
			return value, errors.New("expected " + expected)
		}
		return value, nil
	}}
}

// Choice is one of a few words, which may be abbreviated.
func Choice[T ~string](name, help string, words ...T) *Param[T] {
	plain := Each(words, func(word T) string { return string(word) })
	p := Parsed(name, help+" ("+suggest.Or(words)+")", suggest.Or(words), func(word string) (T, bool) {
		matches := abbreviated(word, plain)
		return T(strings.Join(matches, "")), len(matches) == 1
	})
	p.Choices = func(*chassis.Chassis) []string { return plain }
	return p
}

// Toggle is a choice of two words, such as enable and disable. It is true for the first.
func Toggle(name, help, yes, no string) *Param[bool] {
	words := Choice(name, help, yes, no)
	return &Param[bool]{Name: name, Help: words.Help, Choices: words.Choices, Parse: func(sw *chassis.Chassis, word string) (bool, error) {
		chosen, err := words.Parse(sw, word)
		return chosen == yes, err
	}}
}

// Phrase is printable text of a limited length. With spaces in it, it is typed in double quotes.
func Phrase(name, help string, longest int) *Param[string] {
	return Parsed(name, help, fmt.Sprintf("at most %d printable characters", longest), func(word string) (string, bool) {
		return word, text.Printable(word) == word && utf8.RuneCountInString(word) <= longest
	})
}

// abbreviated returns the word itself if it is among the candidates, or else all that begin with it.
func abbreviated(word string, candidates []string) []string {
	if index := slices.IndexFunc(candidates, func(c string) bool { return strings.EqualFold(c, word) }); index >= 0 {
		return []string{candidates[index]}
	}
	if word == "" {
		return nil
	}
	return beginningWith(word, candidates)
}

func abbreviates(word, keyword string) bool { return len(abbreviated(word, []string{keyword})) > 0 }

func beginningWith(prefix string, candidates []string) []string {
	var matches []string
	for _, c := range candidates {
		if len(c) >= len(prefix) && strings.EqualFold(c[:len(prefix)], prefix) {
			matches = append(matches, c)
		}
	}
	slices.Sort(matches)
	return slices.Compact(matches)
}

// SecretPhrase is a phrase that is not shown everywhere.
func SecretPhrase(name, help string, secrecy Secrecy) *Param[string] {
	p := Phrase(name, help, 64)
	p.Secret = secrecy
	return p
}
