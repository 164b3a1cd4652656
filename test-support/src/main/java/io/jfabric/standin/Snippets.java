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

/** The code in the manual and in the javadoc. */
public final class Snippets {
    /** The checkout, as a module's tests see it. */
    public static final Path ROOT = Path.of("..");

    /** The programs in the last release's README, which must keep working. */
    public static final String RELEASED_README = ".ci/released/README.md";

    private static final Pattern SNIPPET =
            Pattern.compile("(?s)(?:```java|\\{@snippet :)\n(.*?)\n(?:```| \\* }\n \\*[\n/])");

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

    /** Saves a README's program whose first line names a file, and returns that file. */
    public static Path saveProgram(String readme, String name, Path directory) throws IOException {
        String program = SNIPPET.matcher(Files.readString(ROOT.resolve(readme)))
                .results()
                .map(snippet -> snippet.group(1))
                .filter(text -> text.startsWith("// " + name + "\n"))
                .findFirst()
                .orElseThrow();
        return Files.writeString(directory.resolve(name), program);
    }
}
