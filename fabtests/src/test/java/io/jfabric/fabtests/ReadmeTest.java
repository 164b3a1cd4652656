package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadmeTest {
    @Test
    void theProgramRunsAndPrintsWhatTheReadmeSays(@TempDir Path directory) throws Exception {
        Matcher block = Pattern.compile("(?s)```java\n(.*?// prints ([^\n]*).*?)```")
                .matcher(Files.readString(Path.of("../README.md")));
        assertThat(block.find()).isTrue();
        Path source = Files.writeString(directory.resolve("Hello.java"), block.group(1));
        assertThat(Run.of(Run.java(source.toString()).start()).success()).containsExactly(block.group(2));
    }
}
