package cost

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/moby/sys/atomicwriter"

	"github.com/starling-go/starling/internal/kernel/diskcache"
)

const (
	// Version is the version of the file's format.
	Version = 1
	// maxBytes is the size past which the least recently updated models are dropped.
	maxBytes = 1 << 20
	// maxRead is the size past which a file is not read. It leaves room for a file that was
	// reformatted, or is a later version's. Decoding may take forty times as much memory.
	maxRead = 4 * maxBytes
)

var (
	// ErrDamaged reports a file that the next save replaces.
	ErrDamaged = errors.New("the file is damaged")
	// ErrNewer reports a file that is neither used nor replaced.
	ErrNewer = errors.New("the file is from a newer Starling")
)

// File is the file of saved models. It is replaced whole, so only writers need its lock.
type File struct{ path string }

// Beside returns the file of models next to a kernel cache's folder, or nil if cache is nil.
// It touches no file.
func Beside(cache *diskcache.Cache) *File {
	if cache == nil {
		return nil
	}
	return &File{filepath.Join(filepath.Dir(cache.Dir()), "models.json")}
}

// Path returns where the file is, or would be.
func (f *File) Path() string { return f.path }

// Read returns the saved models, without any class that makes no sense. An absent file has none.
func (f *File) Read() ([]Record, error) {
	switch info, err := os.Stat(f.path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // opening a pipe would block
		return nil, errors.New("it is not a plain file")
	case info.Size() > maxRead:
		return nil, fmt.Errorf("it has %d bytes, which is past the limit of %d MiB", info.Size(), maxRead>>20)
	}
	text, err := os.ReadFile(f.path)
	if err != nil {
		return nil, err
	}
	return decode(text)
}

func decode(text []byte) (records []Record, err error) {
	var contents struct {
		Version int             `json:"version"`
		Models  json.RawMessage `json:"models"`
	}
	err = json.Unmarshal(text, &contents)
	switch {
	case err != nil:
	case contents.Version > Version:
		return nil, fmt.Errorf("%w: its version is %d, and this one reads %d", ErrNewer, contents.Version, Version)
	case contents.Version < Version:
		err = errors.New("it has no version")
	default:
		err = json.Unmarshal(contents.Models, &records)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	for i := range records {
		records[i].Classes = slices.DeleteFunc(records[i].Classes, Class.invalid)
		if _, err := records[i].Updated.MarshalJSON(); err != nil { // Go reads some times that it cannot write, which would fail every save
			records[i].Updated = time.Time{}
		}
	}
	return records, nil
}

// encode writes a line for each record, leaving out those that would not fit.
func encode(records []Record) ([]byte, error) {
	const end = "\n]}\n"
	text := fmt.Appendf(nil, `{"version":%d,"models":[`, Version)
	separator := "\n"
	for _, r := range records {
		line, err := json.Marshal(r)
		if err != nil {
			return nil, err
		}
		if len(text)+len(separator)+len(line)+len(end) <= maxBytes {
			text = append(text, separator...)
			text = append(text, line...)
			separator = ",\n"
		}
	}
	return append(text, end...), nil
}

// Merge adds what News returned for each model to the file, which other processes may have changed.
func (f *File) Merge(news map[Key][]Class) error {
	if len(news) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	return f.withLock(func() error {
		saved, err := f.Read()
		if err != nil && !errors.Is(err, ErrDamaged) {
			return err
		}
		text, err := encode(merged(saved, news))
		if err != nil {
			return err
		}
		return atomicwriter.WriteFile(f.path, text, 0o600)
	})
}

// merged returns the saved records with the new classes added, the most recently updated first.
func merged(saved []Record, news map[Key][]Class) (records []Record) {
	now := time.Now().UTC().Truncate(time.Second)
	earlier := map[Key][]Class{}
	for _, r := range slices.Backward(saved) {
		earlier[r.Key] = r.Classes
	}
	for key, classes := range news {
		r := Record{Key: key, Updated: now, Classes: earlier[key]}
		r.extend(classes)
		records = append(records, r)
	}
	return append(records, slices.DeleteFunc(saved, func(r Record) bool { return news[r.Key] != nil })...)
}

// Clear removes the file, whatever its version.
func (f *File) Clear() error {
	err := f.withLock(func() error { return os.Remove(f.path) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
