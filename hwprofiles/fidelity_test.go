package hwprofiles

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the generated table of data/README.md")

// figure is one fact of a model, under its key in the profile.
type figure struct {
	key, value, basis string
	zero              bool
}

func figures(value reflect.Value, prefix string) (all []figure) {
	for _, field := range reflect.VisibleFields(value.Type()) {
		name := field.Tag.Get("yaml")
		if slices.Contains([]string{"", "basis"}, name) || prefix == "" && slices.Contains([]string{"model", "like", "title", "kind", "product", "adapter"}, name) {
			continue
		}
		inner, key := reflect.Indirect(value.FieldByIndex(field.Index)), prefix+name
		switch {
		case !inner.IsValid():
		case name == "chips" || name == "panel" || name == "fans" || name == "enclosure":
			all = append(all, figures(inner, key+".")...)
		case key == "leds" || key == "slots":
			for _, item := range inner.Seq2() {
				all = append(all, figure{key: key + "." + cmp.Or(item.FieldByName("Name").String(), "base"), value: fmt.Sprint(item)})
			}
		case strings.HasSuffix(name, "_id") || name == "revision":
			all = append(all, figure{key: key, value: fmt.Sprint(inner)})
		default:
			all = append(all, figure{key: key, value: fmt.Sprint(inner), zero: inner.IsZero()})
		}
	}
	return all
}

func judged(t *testing.T, model string, value reflect.Value, basis Basis) []figure {
	all := figures(value.Elem(), "")
	for _, source := range []struct {
		name string
		keys []string
	}{{"documented", basis.Documented}, {"observed", basis.Observed}} {
		for _, key := range source.keys {
			found := false
			for i := range all {
				if all[i].key == key || strings.HasPrefix(all[i].key, key+".") {
					all[i].basis, found = source.name, true
				}
			}
			if !found {
				t.Errorf("%s: the basis names %s, which the model does not have", model, key)
			}
		}
	}
	return slices.DeleteFunc(all, func(f figure) bool { return f.zero && f.basis == "" })
}

func fidelityTable(t *testing.T) string {
	var table strings.Builder
	table.WriteString("| Model | Documented | Observed | Assumed here |\n|---|---|---|---|\n")
	known := map[string][]figure{}
	var unchanged []string
	row := func(model, like string, all []figure) {
		known[model] = all
		cells := map[string][]string{}
		for _, f := range all {
			// An assumed figure is named only where the reader would take the other model's basis for it.
			knownThere := slices.ContainsFunc(known[like], func(other figure) bool { return other.key == f.key && other.basis != "" })
			if !slices.Contains(known[like], f) && (f.basis != "" || knownThere) {
				cells[f.basis] = append(cells[f.basis], "`"+f.key+"`")
			}
		}
		if len(cells) == 0 {
			unchanged = append(unchanged, strings.TrimSuffix(model+" like "+like, " like "))
			return
		}
		model = "**" + model + "**"
		if like != "" {
			model += ", like " + like
		}
		fmt.Fprintf(&table, "| %s | %s | %s | %s |\n", model,
			strings.Join(cells["documented"], ", "), strings.Join(cells["observed"], ", "), strings.Join(cells[""], ", "))
	}
	for _, model := range Builtin().AllChassis() {
		row(model.Model, model.Like, judged(t, model.Model, reflect.ValueOf(model), model.Basis))
	}
	for _, model := range Builtin().AllBoards() {
		row(model.Model, model.Like, judged(t, model.Model, reflect.ValueOf(model), model.Basis))
	}
	return table.String() + "\nNothing more is known of these: " + strings.Join(unchanged, ", ") + ".\n"
}

func TestFidelityTableIsCurrent(t *testing.T) {
	const path, marker = "data/README.md", "<!-- The rest is generated: go test ./hwprofiles -run Fidelity -update -->\n\n"
	page, err := os.ReadFile(path)
	head, written, found := strings.Cut(string(page), marker)
	if err != nil || !found {
		t.Fatalf("%s has no generated part: %v", path, err)
	}
	switch table := fidelityTable(t); {
	case *update:
		if err := os.WriteFile(path, []byte(head+marker+table), 0o644); err != nil {
			t.Fatal(err)
		}
	case table != written:
		t.Errorf("%s is out of date; run: go test ./hwprofiles -run Fidelity -update", path)
	}
}
