package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
)

// save writes a picture. It replaces only another PNG, so that a wrong name costs no trace or source.
func save(path string, picture image.Image) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !isPNG(path) {
		return fmt.Errorf("writing %s would destroy a file that is not a PNG picture: give -o another name, or delete it", path)
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o666)
}

func isPNG(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // nothing was written
	_, err = png.DecodeConfig(file)
	return err == nil
}
