<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent, or importing this would also set the versions of jfabric's test tools. -->
  <groupId>io.jfabric</groupId>
  <artifactId>jfabric-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <name>jfabric-bom</name>
  <description>The versions of jfabric's artifacts that belong together.</description>
  <url>https://jfabric.io</url>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <developers>
    <developer>
      <name>The jfabric maintainers</name>
      <url>https://jfabric.io</url>
    </developer>
  </developers>

  <scm>
    <connection>scm:git:https://jfabric.io/jfabric.git</connection>
    <url>https://jfabric.io/source</url>
    <tag>v0.1.0</tag>
  </scm>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>fabric-api</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>util-os</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>util-bufpool</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>hmem</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>prov-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>prov-util</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>prov-shm</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>prov-net</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>prov-verbs</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>prov-efa</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>fabric-runtime</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>fabric-streams</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>fabric-netty</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>fabric-spark</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.jfabric</groupId>
        <artifactId>conformance</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
