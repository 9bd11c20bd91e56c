package main

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBadFilesAreNamedAndSkipped(t *testing.T) {
	saveScenes(t, "good.png")
	// Its header claims far more than the file holds, so decoding would give another error.
	vast := encoded(t, ".png", scene(4, 4, 0))
	binary.BigEndian.PutUint32(vast[16:], 100_000)
	binary.BigEndian.PutUint32(vast[20:], 100_000)
	binary.BigEndian.PutUint32(vast[29:], crc32.ChecksumIEEE(vast[12:29]))
	vastBMP := encoded(t, ".bmp", scene(4, 4, 0))
	binary.LittleEndian.PutUint32(vastBMP[18:], 100_000)
	binary.LittleEndian.PutUint32(vastBMP[22:], 100_000)
	const width, height = 256, 257 // TIFF's tags
	half := func(name string) []byte {
		whole := encoded(t, name, scene(64, 64, 0))
		return whole[:len(whole)/2]
	}
	bad := []struct {
		name, why string
		contents  []byte
	}{
		{"missing.jpg", "", nil},
		{"empty.jpg", "it is empty", []byte{}},
		{"text.jpg", "it is not a JPEG, PNG, GIF, WebP, TIFF or BMP picture", []byte("<html>Not Found</html>")},
		{"header.png", "it cannot be decoded", vast[:20]},
		{"half.jpg", "it cannot be decoded", half(".jpg")},
		{"half.png", "it cannot be decoded", half(".png")},
		{"half.gif", "it cannot be decoded", half(".gif")},
		{"half.tif", "it cannot be decoded", half(".tif")},
		{"half.bmp", "it cannot be decoded", half(".bmp")},
		{"half.webp", "it cannot be decoded", foreign(t, "lossy.webp")[:60]},
		{"vast.tif", "it has 60000 x 50000 pixels", directory(t, binary.BigEndian, map[uint16]uint16{width: 60000, height: 50000})},
		{"tiles.tif", "its tiles have 16016 x 15616 pixels", directory(t, binary.BigEndian, map[uint16]uint16{
			width: 16000, height: 15600, tagTileWidth: 16016, tagTileLength: 15616,
		})},
		{"planes.tif", "it keeps each colour in a separate plane", directory(t, binary.BigEndian, map[uint16]uint16{
			width: 9, height: 9, tagSamplesPerPixel: 3, tagPlanarLayout: 2,
		})},
		{"vast.bmp", "it has 100000 x 100000 pixels", vastBMP},
		{"vast.webp", "it has 16384 x 16384 pixels", []byte("RIFF\x12\x00\x00\x00WEBPVP8L\x05\x00\x00\x00\x2f\xff\xff\xff\x0f\x00")},
		{"canvas.webp", "it has 32768 x 32768 pixels", []byte("RIFF\x16\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x00\x00\x00\x00\xff\x7f\x00\xff\x7f\x00")},
		{"film.webp", "it is an animated WebP", []byte("RIFF\x16\x00\x00\x00WEBPVP8X\x0a\x00\x00\x00\x02\x00\x00\x00\x09\x00\x00\x09\x00\x00")},
		{"phone.heic", "it is not a JPEG", []byte("\x00\x00\x00\x18ftypheic")},
		{"vast.png", "it has 100000 x 100000 pixels, and the limit is 250 megapixels", vast},
		{"vast.gif", "it has 65535 x 65535 pixels", []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00")},
		{"void.gif", "it has no pixels", []byte("GIF89a\x00\x00\x00\x00\x00\x00\x00")},
		{os.DevNull, "it is not a regular file", nil},
	}
	args := []string{"good.png"}
	for _, file := range bad {
		if args = append(args, file.name); file.contents != nil {
			save(t, file.name, file.contents)
		}
	}
	stdout, stderr := runOnCPU(t, exitFailed, args...)
	for _, file := range bad {
		wantText(t, stderr, "skipped "+file.name+": "+file.why)
	}
	wantText(t, stdout, "wrote 1 of 23", "CODELET")
	wantFiles(t, "edges", "good.edges.png")
	wantEdgesOf(t, "good.png", "edges/good.edges.png")
}

func TestUnreadableInputs(t *testing.T) {
	saveScenes(t, "in/good.png", "in/locked.png", "in/shut/x.png")
	must(t, os.Chmod("in/locked.png", 0))
	if _, err := os.ReadFile("in/locked.png"); err == nil {
		t.Skip("this user can read any file")
	}
	must(t, os.Chmod("in/shut", 0))
	defer func() { must(t, os.Chmod("in/shut", 0o700)) }()
	_, stderr := runOnCPU(t, exitFailed, "in")
	wantText(t, stderr, "skipped in/locked.png: permission denied", "skipped in/shut: permission denied")
	wantFiles(t, "edges", "good.edges.png")
}

func TestFoldersAreWalked(t *testing.T) {
	saveScenes(t, "in/a.JPG", "in/b.jpeg", "in/deep/er/c.Gif", "in/album.png/d é.PNG", "in/picture.dat")
	save(t, "in/notes.txt", []byte("notes"))
	save(t, "in/._a.JPG", []byte("metadata"))
	runOnCPU(t, exitOK, "in")
	wantFiles(t, "edges", "a.edges.png", "b.edges.png", "deep/er/c.edges.png", "album.png/d é.edges.png")
	wantEdgesOf(t, "in/deep/er/c.Gif", "edges/deep/er/c.edges.png")
}

func TestFilesThatAreLeftOutAreNamed(t *testing.T) {
	saveScenes(t, "in/a.png", "in/deep/b.HEIC", "in/named.dat", "in/old.edges.png", "in/._a.png", "in/.DS_Store")
	stdout, stderr := runOnCPU(t, exitOK, "in", "in/deep/..", "in/named.dat")
	wantText(t, stdout, "wrote 2 of 2")
	wantText(t, stderr, "left out "+filepath.Join("in", "deep", "b.HEIC")+": its name is not that of a JPEG")
	if strings.Count(stderr, "\n") != 1 {
		t.Errorf("want one line:\n%s", stderr)
	}
}

func TestNamedFilesAreJudgedByContent(t *testing.T) {
	saveScenes(t, "picture.dat", "bare")
	save(t, "really.jpg", encoded(t, ".png", scene(9, 9, 0)))
	runOnCPU(t, exitOK, "picture.dat", "bare", "really.jpg")
	wantFiles(t, "edges", "picture.edges.png", "bare.edges.png", "really.edges.png")
}

func TestFolderWithoutPictures(t *testing.T) {
	saveScenes(t, "in/x.heic")
	_, stderr := runOnCPU(t, exitFailed, "in")
	wantText(t, stderr, "left out "+filepath.Join("in", "x.heic"), "skipped in: it holds no JPEG, PNG, GIF, WebP, TIFF or BMP picture")
}

func TestRepeatedInputsAreConvertedOnce(t *testing.T) {
	saveScenes(t, "in/x.png")
	absolute, err := filepath.Abs("in/x.png")
	must(t, err)
	runOnCPU(t, exitOK, "in", "in/", "./in/x.png", absolute)
	wantFiles(t, "edges", "x.edges.png")
}

func TestSymbolicLinks(t *testing.T) {
	saveScenes(t, "real/x.png")
	if err := os.Symlink("real", "link"); err != nil {
		t.Skip(err)
	}
	must(t, os.Symlink("x.png", "real/alias.png"))
	must(t, os.Symlink(".", "real/loop"))
	must(t, os.Symlink("gone", "real/broken.png"))
	_, stderr := runOnCPU(t, exitFailed, "link")
	wantText(t, stderr, "skipped "+filepath.Join("link", "broken.png"), "left out "+filepath.Join("link", "loop")+": it is a link to a folder")
	wantFiles(t, "edges", "x.edges.png", "alias.edges.png")
}
