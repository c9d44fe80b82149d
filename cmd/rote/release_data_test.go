package main

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/rote/rote/internal/testkit/backends"
	"github.com/rote/rote/internal/testkit/python"
)

// The kinds of database. A frozen release has a folder for each.
const (
	onSQLite   = "sqlite"
	onPostgres = "postgres"
)

// The parts of such a folder.
const (
	dataFolder   = "data"   // the files of ROTE_DATA, but for its databases
	bucketFolder = "bucket" // the objects under ROTE_FILES_URL
	postgresDump = "postgres.sql"
	notesFile    = "notes.json"
)

// sqliteDatabases names the files NAME.db, whose dumps are NAME.sql.
var sqliteDatabases = []string{"rote", "cache"}

// releaseNotes holds what a release said of its data.
type releaseNotes struct {
	Key       string `json:"key"`
	Workspace string `json:"workspace"` // The ID of the workspace that was made through the API.
	// Commands holds what each command printed.
	Commands map[string]any `json:"commands"`
	// Routes holds what the API answered to each route.
	Routes map[string]any `json:"routes"`
}

// installation is a place for data, and the settings with which the command uses it.
type installation struct {
	t        *testing.T
	settings map[string]string
}

// newInstallation returns an empty one. It keeps runs and entries for good, so that frozen data does not grow too old.
func newInstallation(t *testing.T, database string) *installation {
	settings := map[string]string{
		"ROTE_DATA":      t.TempDir(),
		"ROTE_MODEL":     "none",
		"ROTE_PYTHON":    python.Path(t),
		"ROTE_API_KEY":   "",
		"ROTE_RUNS_TTL":  "876000h",
		"ROTE_CACHE_TTL": "never",
	}
	if database == onPostgres {
		maps.Copy(settings, backends.Settings(t))
	}
	return &installation{t: t, settings: settings}
}

// command prepares `rote` with the installation's settings, and these further ones.
func (in *installation) command(more map[string]string, arguments ...string) *exec.Cmd {
	env := maps.Clone(in.settings)
	maps.Copy(env, more)
	cmd := (&node{env: env}).command(arguments...)
	cmd.Stderr = in.t.Output()
	return cmd
}

// rote requires that a command succeeds, and returns what it printed.
func (in *installation) rote(more map[string]string, arguments ...string) answer {
	in.t.Helper()
	out, err := in.command(more, arguments...).Output()
	if err != nil {
		in.t.Fatalf("rote %q: %v\n%s", arguments, err, out)
	}
	return answer{in.t, 200, string(out)}
}

// bucket returns a client, the bucket's name, and the prefix of the installation's objects.
func (in *installation) bucket() (client *minio.Client, name, prefix string) {
	place, err := url.Parse(in.settings["ROTE_FILES_URL"])
	check(in.t, err)
	keys := credentials.NewStaticV4(in.settings["AWS_ACCESS_KEY_ID"], in.settings["AWS_SECRET_ACCESS_KEY"], "")
	client, err = minio.New(strings.TrimPrefix(place.Query().Get("endpoint"), "http://"), &minio.Options{Creds: keys})
	check(in.t, err)
	return client, place.Host, strings.TrimPrefix(place.Path, "/") + "/"
}

// thaw puts frozen data into a new installation. It uses none of Rote's code, so the data is as its release left it.
func thaw(t *testing.T, release, database string) (*installation, releaseNotes) {
	in := newInstallation(t, database)
	frozen := filepath.Join(release, database)
	eachFile(t, filepath.Join(frozen, dataFolder), func(name string, content []byte) {
		writeFile(t, filepath.Join(in.settings["ROTE_DATA"], name), content)
	})
	if database == onSQLite {
		in.loadSQLite(frozen)
	} else {
		in.loadPostgres(frozen)
		in.loadBucket(frozen)
	}
	var notes releaseNotes
	check(t, json.Unmarshal(readFile(t, filepath.Join(frozen, notesFile)), &notes))
	return in, notes
}

func (in *installation) loadSQLite(frozen string) {
	for _, name := range sqliteDatabases {
		db, err := sql.Open("sqlite", filepath.Join(in.settings["ROTE_DATA"], name+".db"))
		check(in.t, err)
		_, err = db.Exec(string(readFile(in.t, filepath.Join(frozen, name+".sql"))))
		check(in.t, err)
		check(in.t, db.Close())
	}
}

func (in *installation) loadPostgres(frozen string) {
	ctx := in.t.Context()
	conn, err := pgx.Connect(ctx, in.settings["ROTE_DATABASE_URL"])
	check(in.t, err)
	_, err = conn.Exec(ctx, string(readFile(in.t, filepath.Join(frozen, postgresDump))))
	check(in.t, err)
	check(in.t, conn.Close(ctx))
}

func (in *installation) loadBucket(frozen string) {
	ctx := in.t.Context()
	client, bucket, prefix := in.bucket()
	_ = client.MakeBucket(ctx, bucket, minio.MakeBucketOptions{}) // Another test may have made it.
	eachFile(in.t, filepath.Join(frozen, bucketFolder), func(name string, content []byte) {
		_, err := client.PutObject(ctx, bucket, prefix+name, bytes.NewReader(content), int64(len(content)), minio.PutObjectOptions{})
		check(in.t, err)
	})
}

// eachFile visits every file under a folder, by its relative name.
func eachFile(t *testing.T, folder string, visit func(name string, content []byte)) {
	check(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			visit(name, readFile(t, filepath.Join(folder, name)))
		}
		return err
	}))
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, content, 0o600))
}
