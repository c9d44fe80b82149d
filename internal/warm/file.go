package warm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
)

const (
	downloadTimeout = time.Minute
	// checkTimeout is how long a page may be kept waiting to learn whether a file is current.
	checkTimeout = 2 * time.Second
	// settlingTime is how old a file must be to be told from its next version. Dates count whole seconds, as do many ETags.
	settlingTime = 2 * time.Second
	// SmallFileBytes is the size up to which a file comes about as fast as its headers, and so is compared whole.
	SmallFileBytes = 32 << 10
)

// file is a site's reply to a request with no cookies. It never changes.
type file struct {
	header http.Header
	body   []byte
	// preferences are those of the page that has been seen to get this very body too.
	preferences string
}

// preferencesOf returns the cookies of a request by which a site might choose among the variants of a file, such as a
// currency. A token is new for each visit, so only its name counts.
func preferencesOf(request http.Header) string {
	const shortestToken = 10
	var kept []string
	for cookie := range strings.SplitSeq(request.Get("Cookie"), "; ") {
		if name, value, _ := strings.Cut(cookie, "="); len(value) >= shortestToken {
			cookie = name
		}
		kept = append(kept, cookie)
	}
	slices.Sort(kept)
	return strings.Join(kept, "; ")
}

// isStatic reports whether the headers of a reply say that it is the same for everyone, and can tell one version from another.
func isStatic(header http.Header) bool {
	isPrivate := httpguts.HeaderValuesContainsToken(header.Values("Cache-Control"), "private")
	return !isPrivate && header.Get("Set-Cookie") == "" && tellsVersions(header)
}

// tellsVersions reports whether the headers of a reply would be others for another version of the file.
func tellsVersions(header http.Header) bool {
	cacheControl := header.Values("Cache-Control")
	if httpguts.HeaderValuesContainsToken(cacheControl, "no-store") {
		return false
	}
	for name := range strings.SplitSeq(strings.Join(header.Values("Vary"), ","), ",") {
		switch strings.ToLower(strings.TrimSpace(name)) {
		case "", "accept-encoding", "origin":
		default:
			return false
		}
	}
	if header.Get("Last-Modified") == "" {
		// Frameworks give an ETag to whatever they compute, so that alone does not make a file.
		return header.Get("ETag") != "" && mayBeKept(cacheControl)
	}
	modified, err1 := http.ParseTime(header.Get("Last-Modified"))
	now, err2 := http.ParseTime(header.Get("Date"))
	return err1 == nil && err2 == nil && now.Sub(modified) >= settlingTime
}

// Stamp returns all by which the reply to a HEAD request tells a version of its file. It is "" if the content must be compared.
func Stamp(response *http.Response) string {
	header := response.Header
	if response.StatusCode != http.StatusOK || !tellsVersions(header) {
		return ""
	}
	return fmt.Sprintln(header.Get("ETag"), header.Get("Last-Modified"), header.Get("Content-Type"), response.ContentLength)
}

// mayBeKept reports whether Cache-Control gives a reply a lifetime.
func mayBeKept(cacheControl []string) bool {
	for directive := range strings.SplitSeq(strings.Join(cacheControl, ","), ",") {
		if text, ok := strings.CutPrefix(strings.TrimSpace(directive), "max-age="); ok {
			seconds, _ := strconv.Atoi(text)
			return seconds > 0
		}
	}
	return false
}

// isSentAs reports whether the headers of a reply describe this very file.
func (f *file) isSentAs(response *http.Response) bool {
	for _, name := range []string{"ETag", "Last-Modified", "Content-Type", "Content-Encoding"} {
		if response.Header.Get(name) != f.header.Get(name) {
			return false
		}
	}
	sameLength := response.ContentLength < 0 || response.ContentLength == int64(len(f.body))
	return response.StatusCode == http.StatusOK && sameLength && isStatic(response.Header)
}

// ask sends a request with some of a page's headers. It asks for no compression, so that all replies describe the same bytes.
func (s *Store) ask(ctx context.Context, method, url string, pages http.Header, names ...string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, nil)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if value := pages.Get(name); value != "" {
			request.Header.Set(name, value)
		}
	}
	request.Header.Set("Accept", "*/*")
	request.Header.Set("Accept-Encoding", "identity")
	return s.client.Do(request)
}

var errNotStatic = errors.New("the reply is no static file")

// pagesHeaders are those of a page's request that are passed on when the site is asked on that page's behalf.
var pagesHeaders = []string{"Cookie", "Origin", "Referer", "User-Agent"}

// download gets a file as anyone would. It fails unless the page that wants it would get the same.
func (s *Store) download(url string, pages http.Header) (*file, error) {
	ctx, cancel := context.WithTimeout(s.closed, downloadTimeout)
	defer cancel()
	response, err := s.ask(ctx, http.MethodGet, url, pages, "User-Agent")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || !isStatic(response.Header) || response.Header.Get("Content-Encoding") != "" {
		return nil, errNotStatic
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxFileBytes))
	if err != nil {
		return nil, err
	}
	downloaded := &file{header: response.Header, body: body, preferences: preferencesOf(pages)}
	if pages.Get("Cookie") != "" && s.compare(ctx, http.MethodGet, url, downloaded, pages) == nil {
		return nil, errNotStatic
	}
	if s.currentHeader(url, downloaded, pages) == nil {
		return nil, errNotStatic // Perhaps the site does not answer a HEAD request as it should.
	}
	return downloaded, nil
}

// currentHeader returns the headers with which the site would now send the file to a page, or nil if it would send another.
func (s *Store) currentHeader(url string, f *file, pages http.Header) http.Header {
	ctx, cancel := context.WithTimeout(s.closed, checkTimeout)
	defer cancel()
	if len(f.body) <= SmallFileBytes || preferencesOf(pages) != f.preferences {
		return s.compare(ctx, http.MethodGet, url, f, pages)
	}
	return s.compare(ctx, http.MethodHead, url, f, pages)
}

// compare makes a request on a page's behalf, and returns the reply's headers if all that it has is that of the file.
func (s *Store) compare(ctx context.Context, method, url string, f *file, pages http.Header) http.Header {
	response, err := s.ask(ctx, method, url, pages, pagesHeaders...)
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	if !f.isSentAs(response) {
		return nil
	}
	if method == http.MethodGet {
		body, err := io.ReadAll(io.LimitReader(response.Body, int64(len(f.body))+1))
		if err != nil || !bytes.Equal(body, f.body) {
			return nil
		}
	}
	return response.Header
}
