package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/rote/rote/internal/words"
)

// Bounds on a call to the bucket.
const (
	requestTime  = time.Minute
	transferTime = 15 * time.Minute
)

// bucket is a Tree of the objects whose keys begin with a prefix.
type bucket struct {
	client       *minio.Client
	name, prefix string
	copies       Folder
}

var errBucketURL = errors.New("it must be s3://BUCKET or s3://BUCKET/PREFIX, for another server than Amazon's with ?endpoint=https://HOST")

func newBucket(address string, getenv func(string) string, copies Folder) (bucket, error) {
	given, err := url.Parse(address)
	if err != nil || given.Scheme != "s3" || given.Host == "" {
		return bucket{}, errBucketURL
	}
	query := given.Query()
	for name := range query {
		if name != "endpoint" && name != "region" {
			return bucket{}, fmt.Errorf("%q is none of its options, which are endpoint and region", name)
		}
	}
	own := cmp.Or(query.Get("endpoint"), getenv("AWS_ENDPOINT_URL_S3"), getenv("AWS_ENDPOINT_URL"))
	endpoint, err := url.Parse(cmp.Or(own, "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return bucket{}, errBucketURL
	}
	id, secret := getenv("AWS_ACCESS_KEY_ID"), getenv("AWS_SECRET_ACCESS_KEY")
	if given.User != nil {
		id = given.User.Username()
		secret, _ = given.User.Password()
	}
	keys := credentials.NewStaticV4(id, secret, getenv("AWS_SESSION_TOKEN"))
	if id == "" && own == "" {
		keys = credentials.NewChainCredentials([]credentials.Provider{&credentials.FileAWSCredentials{}, &credentials.IAM{}})
	}
	b := bucket{name: given.Host, prefix: strings.TrimPrefix(strings.Trim(given.Path, "/")+"/", "/"), copies: copies}
	b.client, err = minio.New(endpoint.Host, &minio.Options{
		Creds: keys, Secure: endpoint.Scheme == "https", Region: cmp.Or(query.Get("region"), getenv("AWS_REGION")), MaxRetries: 5,
	})
	return b, err
}

// create makes the bucket, unless it is there.
func (b bucket) create(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	exists, err := b.client.BucketExists(ctx, b.name)
	if err == nil && !exists {
		if err = b.client.MakeBucket(ctx, b.name, minio.MakeBucketOptions{}); err != nil && b.check(ctx) == nil {
			return nil // Another node has been quicker.
		}
	}
	if err != nil {
		return fmt.Errorf("%w: %s: %w", ErrBucket, b.name, err)
	}
	return nil
}

func (b bucket) check(ctx context.Context) error {
	if exists, err := b.client.BucketExists(ctx, b.name); err != nil || !exists {
		return fmt.Errorf("%w: %w", ErrBucket, cmp.Or(err, errors.New("it is gone")))
	}
	return nil
}

// with calls do with a file's key, and gives its error the meaning that a folder's would have.
func (b bucket) with(name string, limit time.Duration, do func(ctx context.Context, key string) error) error {
	if !fs.ValidPath(path.Clean(name)) {
		return errNoFile(name)
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	err := do(ctx, b.prefix+path.Clean(name))
	switch reply := minio.ToErrorResponse(err); {
	case err == nil:
		return nil
	case reply.Code == minio.NoSuchKey:
		return errNoFile(name)
	case reply.StatusCode == http.StatusPreconditionFailed || reply.Code == "ConditionalRequestConflict":
		return fmt.Errorf("%.100q: %w", name, fs.ErrExist)
	}
	return fmt.Errorf("%w: %.100s: %w", ErrBucket, name, withoutAddress(err))
}

func (b bucket) under(folder string) Tree {
	b.prefix += folder + "/"
	return b
}

// list returns the first files whose names begin with a text; with most < 0, all.
func (b bucket) list(prefix string, most int) (files []File, err error) {
	err = b.with(".", transferTime, func(ctx context.Context, _ string) error {
		for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix + prefix, Recursive: true, MaxKeys: max(most, 0)}) {
			if object.Err != nil {
				return object.Err
			}
			// A server may list folders, or take a prefix for a path and resolve it.
			if name, ours := strings.CutPrefix(object.Key, b.prefix); ours && strings.HasPrefix(name, prefix) && CheckName(name) == nil {
				files = append(files, File{name, object.Size, object.LastModified})
			}
			if len(files) == most {
				break
			}
		}
		return nil
	})
	return files, err
}

func (b bucket) Files(prefix string) ([]File, error) {
	if CheckName(prefix+"x") != nil && CheckName(prefix) != nil {
		return nil, nil //nolint:nilerr // No file's name begins so.
	}
	files, err := b.list(prefix, -1)
	slices.SortFunc(files, byName)
	return files, err
}

func (b bucket) stat(name string) (info minio.ObjectInfo, err error) {
	err = b.with(name, requestTime, func(ctx context.Context, key string) (err error) {
		info, err = b.client.StatObject(ctx, b.name, key, minio.StatObjectOptions{})
		return err
	})
	return info, err
}

func (b bucket) Stat(name string) (File, error) {
	info, err := b.stat(name)
	return File{name, info.Size, info.LastModified}, err
}

func (b bucket) Open(name string) (file io.ReadSeekCloser, err error) {
	err = b.with(name, requestTime, func(_ context.Context, key string) error {
		object, err := b.client.GetObject(context.Background(), b.name, key, minio.GetObjectOptions{}) // It lasts until it is closed.
		if err != nil {
			return err
		}
		if _, err := object.Stat(); err != nil {
			_ = object.Close()
			return err
		}
		file = object
		return nil
	})
	return file, err
}

func (b bucket) Path(name string) (string, error) {
	info, err := b.stat(name)
	if err != nil {
		return "", err
	}
	return copyOf(b, name, b.copies, words.Digest(b.name, b.prefix, name, info.ETag))
}

// copyOf returns the path of a file's copy, in a folder that is named for its content. It makes that if there is none.
func copyOf(tree Tree, name string, copies Folder, digest string) (string, error) {
	local := digest + "/" + path.Base(name)
	if found, err := copies.Path(local); err == nil {
		return found, os.Chtimes(path.Dir(found), time.Now(), time.Now()) // That keeps it for another day.
	}
	if err := copyFile(tree, name, copies, local); err != nil {
		return "", err
	}
	return copies.Path(local)
}

func copyFile(from Tree, name string, to Tree, as string) error {
	file, err := from.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return to.Write(as, file)
}

func (b bucket) Write(name string, content io.Reader) error {
	return b.spooled(name, content, func(file *io.SectionReader) error { return b.put(name, file, minio.PutObjectOptions{}) })
}

func (b bucket) Add(name string, content io.Reader) (used string, err error) {
	var onlyNew minio.PutObjectOptions
	onlyNew.SetMatchETagExcept("*")
	err = b.spooled(name, content, func(file *io.SectionReader) (err error) {
		used, err = firstFree(name, func(name string) error { return b.put(name, io.NewSectionReader(file, 0, file.Size()), onlyNew) })
		return err
	})
	return used, err
}

// spooled calls send with all of a new file's content, so that one which breaks off changes nothing.
func (b bucket) spooled(name string, content io.Reader, send func(*io.SectionReader) error) error {
	if err := CheckName(name); err != nil {
		return err
	}
	// A bucket would take a file and a folder of one name, which no backup could hold.
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if _, err := b.stat(folder); !errors.Is(err, fs.ErrNotExist) {
			return cmp.Or(err, fmt.Errorf("write %s: %w", name, syscall.ENOTDIR))
		}
	}
	file, err := os.CreateTemp("", "rote-file-")
	if err != nil {
		return markDiskFull(err)
	}
	defer file.Close()
	_ = os.Remove(file.Name()) // It lasts until it is closed.
	size, err := io.Copy(file, content)
	if err != nil {
		return fmt.Errorf("write %s: %w", name, markDiskFull(err))
	}
	return send(io.NewSectionReader(file, 0, size))
}

func (b bucket) put(name string, file *io.SectionReader, options minio.PutObjectOptions) error {
	if below, err := b.list(name+"/", 1); err != nil || len(below) > 0 {
		return cmp.Or(err, fmt.Errorf("write %s, which is a folder: %w", name, fs.ErrExist))
	}
	options.DisableMultipart = true // A node that dies would leave the parts behind.
	return b.with(name, transferTime, func(ctx context.Context, key string) error {
		_, err := b.client.PutObject(ctx, b.name, key, file, file.Size(), options)
		return err
	})
}

func (b bucket) Remove(name string) error {
	if _, err := b.stat(name); err != nil {
		return err
	}
	return b.remove(name)
}

func (b bucket) remove(name string) error {
	return b.with(name, requestTime, func(ctx context.Context, key string) error {
		return b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{})
	})
}

func (b bucket) removeAll() error {
	files, err := b.list("", -1)
	for _, file := range files {
		if err == nil {
			err = b.remove(file.Name)
		}
	}
	return err
}
