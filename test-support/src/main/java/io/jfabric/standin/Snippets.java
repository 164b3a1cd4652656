package io.jfabric.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;

/** The code in the manual and in the javadoc. */
public final class Snippets {
    /** The checkout, as a module's tests see it. */
    public static final Path ROOT = Path.of("..");

    /** The programs in the last release's README, which must keep working. */
    public static final String RELEASED_README = ".ci/released/README.md";

    private static final Pattern SNIPPET =
            Pattern.compile("(?s)(?:```java|\\{@snippet :)\n(.*?)\n(?:```| \\* }\n \\*[\n/])");

    private static final Pattern BLOCK =
            Pattern.compile("(?s)```java\n((?:// )?([^\n]*)\n.*?)```\n(?:```text\n(.*?)```)?");

    private Snippets() {}

    /** Returns the files of the checkout whose relative paths match a pattern. */
    public static List<Path> files(String pattern) throws IOException {
        try (Stream<Path> all = Files.walk(ROOT)) {
            return all.filter(file -> ROOT.relativize(file).toString().matches(pattern))
                    .toList();
        }
    }

    /**
     * Compiles each snippet of some files as a method, fails if one is wrong, and returns their number.
     *
     * @param surroundings the start of a class {@code Snippets}, with the imports and the names that a snippet may take as given
     */
    public static int compile(String pattern, String surroundings, Path directory) throws IOException {
        List<String> methods = new ArrayList<>();
        for (Path file : files(pattern)) {
            for (MatchResult snippet :
                    SNIPPET.matcher(Files.readString(file)).results().toList()) {
                methods.add("void snippet%d() throws Exception { // %s%n%s%n}"
                        .formatted(
                                methods.size(),
                                file,
                                snippet.group(1).replaceAll("(?m)^ \\*", "").replaceAll("(?m)^public ", "")));
            }
        }
        Path source =
                Files.writeString(directory.resolve("Snippets.java"), surroundings + String.join("\n", methods) + "}");
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        if (ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                errors,
                                "-proc:none",
                                "-cp",
                                System.getProperty("java.class.path"),
                                source.toString())
                != 0) {
            throw new AssertionError(errors.toString(UTF_8));
        }
        return methods.size();
    }

    /**
     * A block of Java in the manual.
     *
     * @param title its first line, without the slashes
     * @param output the block of text right behind it, or null
     */
    public record Block(
            String title, String source, @Nullable String output) {
        /** Saves a whole program, whose title is the name of its file, and returns that file. */
        public Path save(Path directory) throws IOException {
            return Files.writeString(directory.resolve(title), source);
        }

        @Override
        public String toString() {
            return title;
        }
    }

    /** Returns the blocks of Java on the pages whose relative paths match a pattern. */
    public static List<Block> blocks(String pattern) throws IOException {
        List<Block> blocks = new ArrayList<>();
        for (Path page : files(pattern)) {
            BLOCK.matcher(Files.readString(page))
                    .results()
                    .forEach(found -> blocks.add(new Block(found.group(2), found.group(1), found.group(3))));
        }
        return blocks;
    }

    /** Saves a page's program whose first line names a file, and returns that file. */
    public static Path saveProgram(String page, String name, Path directory) throws IOException {
        return blocks(Pattern.quote(page)).stream()
                .filter(block -> block.title.equals(name))
                .findFirst()
                .orElseThrow()
                .save(directory);
    }
}
