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

// param is a typed argument of a command. Its functions run inside the world.
type param[T any] struct {
	name, help string
	// parse says in its error what the word should have been.
	parse func(sw *chassis.Chassis, word string) (T, error)
	// choices, if set, lists the words that Tab offers.
	choices func(sw *chassis.Chassis) []string
	// secret keeps the word out of the event log.
	secret bool
}

// parameter is a param of any type.
type parameter interface {
	about() paramInfo
	read(sw *chassis.Chassis, word string) (argument, error)
}

// argument is a parsed of any type.
type argument interface{ about() paramInfo }

// parsed is what a param has made of a word.
type parsed[T any] struct {
	*param[T]
	value T
}

type params []parameter

type paramInfo struct {
	name, help string
	choices    func(sw *chassis.Chassis) []string
	secret     bool
}

func (p paramInfo) placeholder() string { return strings.ToUpper(p.name) }

func (p *param[T]) about() paramInfo { return paramInfo{p.name, p.help, p.choices, p.secret} }

func (p *param[T]) read(sw *chassis.Chassis, word string) (argument, error) {
	value, err := p.parse(sw, word)
	return parsed[T]{p, value}, err
}

// all returns every value that was given for the parameter.
func (p *param[T]) all(c *call) []T {
	var all []T
	for _, v := range c.values {
		if given, ok := v.argument.(parsed[T]); ok && given.param == p {
			all = append(all, given.value)
		}
	}
	return all
}

func (p *param[T]) given(c *call) bool { return len(p.all(c)) > 0 }

// or returns the parameter's value, or fallback if it was left out.
func (p *param[T]) or(c *call, fallback T) T { return append(p.all(c), fallback)[0] }

// of returns the parameter's value, or the zero value if it was left out.
func (p *param[T]) of(c *call) T {
	var zero T
	return p.or(c, zero)
}

type integer interface {
	~int | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// number is a whole number that is not negative, in decimal or as 0x and hex digits.
func number[T integer](name, help string, least, most T) *param[T] {
	span := fmt.Sprintf("%d to %d", least, most)
	return &param[T]{name: name, help: help + " (" + span + ")", parse: func(_ *chassis.Chassis, word string) (T, error) {
		base := 10
		digits, hex := strings.CutPrefix(strings.ToLower(word), "0x")
		if hex {
			base = 16
		}
		n, err := strconv.ParseUint(digits, base, 64)
		if err != nil || n < uint64(least) || n > uint64(most) {
			return 0, errors.New("expected a number from " + span)
		}
		return T(n), nil
	}}
}

// choice is one of a few words, which may be abbreviated.
func choice[T ~string](name, help string, words ...T) *param[T] {
	plain := make([]string, len(words))
	for index, word := range words {
		plain[index] = string(word)
	}
	return &param[T]{
		name: name, help: help + " (" + suggest.Or(words) + ")",
		choices: func(*chassis.Chassis) []string { return plain },
		parse: func(_ *chassis.Chassis, word string) (T, error) {
			if matches := abbreviated(word, plain); len(matches) == 1 {
				return T(matches[0]), nil
			}
			return "", errors.New("expected " + suggest.Or(words))
		},
	}
}

// toggle is a choice of two words, such as enable and disable. It is true for the first.
func toggle(name, help, yes, no string) *param[bool] {
	words := choice(name, help, yes, no)
	return &param[bool]{name: name, help: words.help, choices: words.choices, parse: func(sw *chassis.Chassis, word string) (bool, error) {
		chosen, err := words.parse(sw, word)
		return chosen == yes, err
	}}
}

// phrase is printable text of a limited length. With spaces in it, it is typed in double quotes.
func phrase(name, help string, longest int) *param[string] {
	return &param[string]{name: name, help: help, parse: func(_ *chassis.Chassis, word string) (string, error) {
		if text.Printable(word) != word || utf8.RuneCountInString(word) > longest {
			return "", fmt.Errorf("expected at most %d printable characters", longest)
		}
		return word, nil
	}}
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

// secretPhrase is a phrase that stays out of the event log.
func secretPhrase(name, help string) *param[string] {
	p := phrase(name, help, 64)
	p.secret = true
	return p
}
