package flash

import (
	"slices"
	"strconv"
	"testing"
)

func TestJournalIsBoundedAndDropsATornLine(t *testing.T) {
	store := Folder(t.TempDir())
	open := func() (*Journal[int], []int) {
		journal := &Journal[int]{File: File{Store: store, Name: "log", Format: Format{"test", 1}}, Capacity: 3}
		journal.Thin = func(records []int, capacity int) []int { return records[len(records)-capacity:] }
		records, err := journal.Load()
		if err != nil {
			t.Fatal(err)
		}
		return journal, records
	}
	for n := range 8 {
		journal, _ := open()
		if journal.Add([]int{n}) != nil || store.Append("log", []byte("99")) != nil {
			t.Fatal("cannot write")
		}
	}
	if _, records := open(); !slices.Equal(records, []int{4, 5, 6, 7}) {
		t.Errorf("it holds %v", records)
	}
}

func TestAreaKeepsItsLimits(t *testing.T) {
	area := NewArea(&Mirror{}, "files")
	for _, name := range []string{"", "..", "../config.json", "a/b", ".hidden", "a\x1b", "a\n"} {
		if area.Write(name, nil) == nil {
			t.Errorf("it took the name %q", name)
		}
	}
	for n := range maxFiles + 1 {
		if err := area.Write(strconv.Itoa(n), nil); (err == nil) != (n < maxFiles) {
			t.Errorf("file %d: %v", n, err)
		}
	}
	if area.Admits("0", MaxFileBytes) != nil || area.Admits("0", MaxFileBytes+1) == nil {
		t.Error("a file is not replaced up to exactly the limit")
	}
}
