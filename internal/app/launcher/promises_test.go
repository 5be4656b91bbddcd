package launcher

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/control/script"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/verdict/trial"
)

const promisesFile = "testdata/promises.txt"

var update = flag.Bool("update", false, "add new commands, flags, routes and fields to "+promisesFile)

// promises holds the flags of each command, and the fields of each request, answer and report.
type promises map[string][]string

// TestNothingPromisedDisappears also fails for an addition until -update has recorded it. It never drops a promise.
func TestNothingPromisedDisappears(t *testing.T) {
	offered := promises{}
	offered.addCommand(NewRoot(Invocation{}))
	offered.addRoutes(t)
	offered.addLocalReports(t)
	recorded, err := os.ReadFile(promisesFile)
	if err != nil || len(recorded) == 0 && !*update {
		t.Fatalf("nothing is recorded: %v", err)
	}
	promised := promises{}
	for line := range strings.Lines(string(recorded)) {
		subject, words, _ := strings.Cut(line, ":")
		promised[subject] = append([]string{}, strings.Fields(words)...)
		if _, kept := offered[subject]; !kept {
			t.Errorf("%s is gone", subject)
			continue
		}
		for word := range strings.FieldsSeq(words) {
			if !slices.Contains(offered[subject], word) {
				t.Errorf("%s has lost %s", subject, word)
			}
		}
	}
	for subject, words := range offered {
		added := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(promised[subject], word) })
		if !*update && (promised[subject] == nil || len(added) > 0) {
			t.Errorf("new: %s %v\npromise it with: go test ./internal/app/launcher -run Promised -update", subject, added)
		}
	}
	if *update && !t.Failed() {
		var all []byte
		for _, subject := range slices.Sorted(maps.Keys(offered)) {
			all = fmt.Appendln(all, strings.Join(append([]string{subject + ":"}, slices.Sorted(slices.Values(offered[subject]))...), " "))
		}
		if err := os.WriteFile(promisesFile, all, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func (p promises) addCommand(command *cobra.Command) {
	var flags []string
	command.LocalFlags().VisitAll(func(f *pflag.Flag) {
		flags = append(flags, "--"+f.Name)
		if f.Shorthand != "" {
			flags = append(flags, "-"+f.Shorthand)
		}
	})
	p[command.CommandPath()] = flags
	for _, child := range command.Commands() {
		p.addCommand(child)
	}
}

// schema is the part of a JSON Schema that says which fields there are.
type schema struct {
	Ref                  string `json:"$ref"`
	Type                 json.RawMessage
	Properties           map[string]schema
	Items                *schema
	OneOf                []schema
	AdditionalProperties json.RawMessage
}

// fields lists each path with its type, such as chassis[].name=string.
func (s schema) fields(named map[string]schema, at string) (all []string) {
	if s.Ref != "" {
		s = named[path.Base(s.Ref)]
	}
	var value schema
	switch {
	case s.Items != nil:
		return s.Items.fields(named, at+"[]")
	case s.AdditionalProperties != nil && json.Unmarshal(s.AdditionalProperties, &value) == nil:
		return value.fields(named, at+"{}")
	case s.Type != nil && string(s.Type) != `"object"`:
		return []string{strings.TrimPrefix(at, ".") + "=" + strings.ReplaceAll(string(s.Type), `"`, "")}
	}
	for _, choice := range s.OneOf {
		all = append(all, choice.fields(named, at)...)
	}
	for name, property := range s.Properties {
		all = append(all, property.fields(named, at+"."+name)...)
	}
	return all
}

func (p promises) addRoutes(t *testing.T) {
	type message struct {
		Content map[string]struct{ Schema schema }
	}
	var description struct {
		Paths map[string]map[string]struct {
			Parameters  []struct{ Name string }
			RequestBody message
			Responses   map[string]message
		}
		Components struct{ Schemas map[string]schema }
	}
	answer := httptest.NewRecorder()
	(&api.Server{More: app.Routes()}).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/openapi.json", nil))
	if err := json.Unmarshal(answer.Body.Bytes(), &description); err != nil {
		t.Fatal(err)
	}
	fields := func(m message) []string {
		return m.Content["application/json"].Schema.fields(description.Components.Schemas, "")
	}
	for route, methods := range description.Paths {
		for method, operation := range methods {
			subject, takes := strings.ToUpper(method)+" "+route, fields(operation.RequestBody)
			for _, parameter := range operation.Parameters {
				takes = append(takes, "?"+parameter.Name)
			}
			p[subject+" takes"], p[subject+" gives"] = takes, fields(operation.Responses["200"])
		}
	}
}

// addLocalReports adds what the commands that need no lab print with --json. The others print a route's answer.
func (p promises) addLocalReports(t *testing.T) {
	for name, report := range map[string]reflect.Type{
		"doctor": reflect.TypeFor[diagnosis](), "doctor, in each check,": reflect.TypeFor[finding](),
		"image show": reflect.TypeFor[fwimage.Header](), "presets": reflect.TypeFor[[]subcommand.PresetEntry](),
		"trial": reflect.TypeFor[trial.Report](),
		"labs":  reflect.TypeFor[[]runningLab](), "run": reflect.TypeFor[script.Report](), "validate": reflect.TypeFor[subcommand.Validation](), "version": reflect.TypeFor[subcommand.VersionReport](),
	} {
		registry := huma.NewMapRegistry("#/", huma.DefaultSchemaNamer)
		var described struct {
			Report schema
			Named  map[string]schema
		}
		document, err := json.Marshal(struct {
			Report *huma.Schema
			Named  huma.Registry
		}{registry.Schema(report, true, ""), registry})
		if err != nil || json.Unmarshal(document, &described) != nil {
			t.Fatalf("%s: %v in %s", name, err, document)
		}
		p["isrsim "+name+" gives"] = described.Report.fields(described.Named, "")
	}
}
