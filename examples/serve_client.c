/* Compiles HLSL pixel shaders through one `shader-translator serve` process. POSIX.
 *
 *     cc examples/serve_client.c -o serve_client
 *     ./serve_client a.hlsl a.cso b.hlsl b.cso
 *
 * A real host would use a JSON library. This one needs only the "bytecode" field.
 */
#define _POSIX_C_SOURCE 200809L
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void die(const char *what) {
    perror(what);
    exit(2);
}

static FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    if (!file) die(path);
    return file;
}

static pid_t start_server(FILE **requests, FILE **responses) {
    int input[2], output[2];
    if (pipe(input) || pipe(output)) die("pipe");
    pid_t server = fork();
    if (server < 0) die("fork");
    if (server == 0) {
        dup2(input[0], STDIN_FILENO);
        dup2(output[1], STDOUT_FILENO);
        close(input[1]);
        close(output[0]);
        execlp("shader-translator", "shader-translator", "serve", (char *)NULL);
        die("shader-translator");
    }
    close(input[0]);
    close(output[1]);
    *requests = fdopen(input[1], "w");
    *responses = fdopen(output[0], "r");
    return server;
}

static void send_request(FILE *requests, const char *path) {
    FILE *source = open_file(path, "rb");
    fputs("{\"profile\": \"ps_5_0\", \"outputs\": [\"bytecode\"], \"source\": \"", requests);
    for (int c; (c = fgetc(source)) != EOF;) {
        if (c < ' ' || c == '"' || c == '\\')
            fprintf(requests, "\\u%04x", c);
        else
            fputc(c, requests);
    }
    fputs("\"}\n", requests);
    fflush(requests);
    fclose(source);
}

static void save_base64(const char *text, const char *path) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    FILE *file = open_file(path, "wb");
    unsigned bits = 0, count = 0;
    for (size_t i = 0, length = strspn(text, digits); i < length; i++) {
        bits = bits << 6 | (unsigned)(strchr(digits, text[i]) - digits);
        if ((count += 6) >= 8) fputc((int)(bits >> (count -= 8) & 0xff), file);
    }
    if (fclose(file)) die(path);
}

int main(int argc, char **argv) {
    if (argc < 3 || argc % 2 == 0) {
        fprintf(stderr, "usage: %s SOURCE OUTPUT [SOURCE OUTPUT]...\n", argv[0]);
        return 2;
    }
    signal(SIGPIPE, SIG_IGN);
    FILE *requests, *responses;
    pid_t server = start_server(&requests, &responses);
    char *line = NULL;
    size_t capacity = 0;
    int status = 0;
    for (int i = 1; i < argc; i += 2) {
        send_request(requests, argv[i]);
        if (getline(&line, &capacity, responses) < 0) {
            fputs("the server did not answer\n", stderr);
            return 2;
        }
        /* Inside a JSON string the quotes would be escaped, so only the field can match. */
        static const char field[] = "\"bytecode\":\"";
        const char *bytecode = strstr(line, field);
        if (bytecode) {
            save_base64(bytecode + strlen(field), argv[i + 1]);
        } else {
            fprintf(stderr, "%s: %s", argv[i], line);
            status = 1;
        }
    }
    free(line);
    fclose(requests); /* The server exits at the end of its input. */
    waitpid(server, NULL, 0);
    return status;
}
