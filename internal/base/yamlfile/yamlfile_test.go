package yamlfile

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"
)

type common struct {
	Name string `yaml:"name" max:"8"`
}

type sample struct {
	Common common         `yaml:",inline"`
	Port   uint8          `yaml:"port" min:"1"`
	On     bool           `yaml:"on"`
	Wait   time.Duration  `yaml:"wait"`
	Lines  []string       `yaml:"lines"`
	Count  map[string]int `yaml:"count"`
}

func TestValuesAreReadByTheirText(t *testing.T) {
	const content = "me@pc:~$ cat f\r\nname: 1.50\r\nport: '0x10'\r\non: yes\r\nwait: 2s\r\nlines: $x\r\ncount: {$x: 2}\r\nme@pc:~$ "
	var got sample
	document, err := DecodeWith("f", []byte(content), &got, func(text string) (string, error) { return strings.ReplaceAll(text, "$x", "h1"), nil })
	if want := (sample{common{"1.50"}, 16, true, 2 * time.Second, []string{"h1"}, map[string]int{"h1": 2}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if err := document.At("count.h1", errors.New("too few")); err.Error() != "f:7: too few" {
		t.Error(err)
	}
}

func TestMistakesNameFileAndLine(t *testing.T) {
	for content, want := range map[string]string{
		"naame: a":                          `f:2: there is no key "naame"; did you mean name?`,
		"name: much too long":               `f:2: "much too long" is not within 8 bytes, as name must be`,
		"port: 0":                           `f:2: "0" is not a whole number from 1 to 255, as port must be`,
		"port: 010":                         `f:2: "010" is not a whole number without a leading zero`,
		"wait: 3":                           `f:2: "3" is not a time such as 2s`,
		"on: maybe":                         `f:2: "maybe" is not true or false`,
		"lines:\n  - a\n  -":                "f:4: this item of the list is empty",
		"lines: [[a]]":                      "f:2: expected a single value",
		"name: !important":                  `f:2: YAML takes "!important" for a tag`,
		"name: &a x\nlines: *a":             "f:3: YAML aliases are not read",
		"name: a\nname: b":                  `f:3: "name" is already given on line 2`,
		"name: a\n---\nname: b":             "f:4: a file holds one YAML document",
		"on: true\nname: a\x01":             "f:3: this is not YAML: control characters",
		"name: a: b":                        "f:2: this is not YAML",
		"":                                  "f:1: the file is empty",
		strings.Repeat("#", MaxBytes):       "f:1: the file is larger than 256 KB",
		"a: " + strings.Repeat("[", 50_000): "f:2: values are nested more than 32 deep",
	} {
		if _, err := Decode("f", []byte("\n"+content), new(sample)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: %v, want %s", content, err, want)
		}
	}
}
